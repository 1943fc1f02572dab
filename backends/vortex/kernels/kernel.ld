/* Cores start at 0x80000000, so _start goes first. */
ENTRY(_start)
PHDRS { code PT_LOAD FLAGS(5); constants PT_LOAD FLAGS(4); data PT_LOAD FLAGS(6); }
SECTIONS {
  . = 0x80000000;
  .text : { KEEP(*(.text.start)) *(.text*) } :code
  .rodata : ALIGN(4) { *(.rodata* .srodata*) } :constants
  .data : ALIGN(4) { *(.data* .sdata*) } :data
  .bss : { *(.sbss* .bss* COMMON) } :data
  /DISCARD/ : { *(.comment .eh_frame) }
}
