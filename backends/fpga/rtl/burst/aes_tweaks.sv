// Encrypts the numbers of XTS's data units, a round a cycle, while their data waits in the queue.
module aes_tweaks #(
    parameter int SLOT_BITS = 8
) (
    input logic clock,
    input logic reset,

    input logic [SLOT_BITS-1:0] slot,  // with `wanted`, or of the key being written
    input logic [          1:0] key_size,

    input logic         tweak_write,
    input logic [  3:0] written_round,
    input logic [127:0] written_key,

    output logic         ready,
    input  logic         wanted,
    output logic         start,        // a cycle after `wanted`
    input  logic [127:0] unit_number,  // with `start`

    output logic         valid,
    input  logic         pop,
    output logic [127:0] tweak
);
  (* ram_style = "block", no_rw_check *) logic [127:0] keys[16*2**SLOT_BITS];
  logic [SLOT_BITS-1:0] held_slot;
  logic [SLOT_BITS+3:0] next_key;
  logic [1:0] held_size;
  logic [3:0] round_index;
  logic [127:0] round_key, result;
  logic idle, done;

  aes_looped cipher (.key_size(held_size), .decrypt(1'b0), .block(unit_number), .ready(idle), .*);

  assign next_key = ready ? {slot, 4'd0} : {held_slot, round_index + 4'd1};

  always_ff @(posedge clock) begin
    start <= wanted;
    ready <= !wanted && (done || (idle && !start));
    if (ready) held_slot <= slot;
    if (wanted) held_size <= key_size;  // between beats, it may be no size at all
    if (reset) {start, held_size} <= '0;
    if (tweak_write) keys[{slot, written_round}] <= written_key;
    round_key <= keys[next_key];
  end

  // Each tweak's first block is in a queue of the same length, so this one always has room.
  /* verilator lint_off PINCONNECTEMPTY */
  aes_queue #(128) made (.room(), .push(done), .pushed(result), .head(tweak), .empty(), .*);
  /* verilator lint_on PINCONNECTEMPTY */
endmodule
