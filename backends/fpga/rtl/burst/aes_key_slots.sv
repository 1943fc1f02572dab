// Expands a key into a slot. Each round has a block RAM of its own, and a block's slot number
// travels down the pipeline two cycles ahead of it.
module aes_key_slots #(
    parameter int SLOT_BITS = 8
) (
    input logic clock,
    input logic reset,

    // These hold still from `load` until `loading` falls.
    input  logic [        255:0] key,
    input  logic [          1:0] key_size,
    input  logic                 decrypt,
    input  logic                 for_tweaks,
    input  logic [SLOT_BITS-1:0] loaded_slot,
    input  logic                 load,
    output logic                 loading,

    // A tweak key's round keys go elsewhere.
    output logic         tweak_write,
    output logic [  3:0] written_round,
    output logic [127:0] written_key,

    input  logic [SLOT_BITS-1:0] wanted_slot,
    output logic [   15*128-1:0] round_keys
);
  logic [31:0] word;
  logic [ 5:0] index;
  logic busy, whole;

  aes_key_schedule schedule (.start(load), .round_word(word), .*);

  assign loading = busy || whole;
  assign tweak_write = whole && for_tweaks;

  always_ff @(posedge clock) begin
    whole <= busy && index[1:0] == 2'd3;
    written_round <= decrypt ? 4'd10 + {1'b0, key_size, 1'b0} - index[5:2] : index[5:2];
    written_key <= {word, written_key[127:32]};
    if (reset) {whole, written_key} <= '0;
  end

  // The RAMs lie too far apart to reach in a cycle, so a write is relayed from three to the next
  // three. It still arrives ahead of any block.
  localparam int RELAYS = 5, WRITE_BITS = 1 + 4 + SLOT_BITS + 128;

  logic [RELAYS*WRITE_BITS-1:0] relayed;

  always_ff @(posedge clock) begin
    relayed <= {relayed[0+:(RELAYS-1)*WRITE_BITS],
                whole && !for_tweaks, written_round, loaded_slot, written_key};
  end

  logic [14*SLOT_BITS-1:0] later_slots;
  logic [15*SLOT_BITS-1:0] slots;

  assign slots = {later_slots, wanted_slot};
  always_ff @(posedge clock) later_slots <= slots[14*SLOT_BITS-1:0];

  for (genvar round = 0; round < 15; round++) begin : rounds
    (* ram_style = "block", no_rw_check *) logic [127:0] keys[2**SLOT_BITS];
    logic [127:0] read, steady;  // a block RAM is slow to answer, so a register follows it
    logic writing;
    logic [3:0] its_round;
    logic [SLOT_BITS-1:0] its_slot;
    logic [127:0] its_key;

    assign {writing, its_round, its_slot, its_key} = relayed[round/3*WRITE_BITS+:WRITE_BITS];

    always_ff @(posedge clock) begin
      if (writing && its_round == 4'(round)) keys[its_slot] <= its_key;
      read   <= keys[slots[SLOT_BITS*round+:SLOT_BITS]];
      steady <= read;
    end
    assign round_keys[128*round+:128] = steady;
  end
endmodule
