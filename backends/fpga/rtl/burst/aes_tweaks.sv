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
  logic [3:0] next_round;
  logic [127:0] block, read, round_key, result;
  logic begins, idle, done;

  /* verilator lint_off PINCONNECTEMPTY */
  aes_looped cipher (
      .key_size(held_size), .decrypt(1'b0), .start(begins), .ready(idle), .round_index(), .*
  );

  // A block RAM is slow to answer, so the keys are fetched two cycles ahead of their rounds.
  assign next_key = ready ? {slot, 4'd0} : {held_slot, next_round};

  always_ff @(posedge clock) begin
    {start, begins} <= {wanted, start};
    block <= unit_number;
    ready <= !wanted && (done || (idle && !start && !begins));
    next_round <= ready ? 4'd1 : next_round + 4'd1;
    if (ready) held_slot <= slot;
    if (wanted) held_size <= key_size;  // between beats, it may be no size at all
    if (reset) {start, begins, held_size} <= '0;
    if (tweak_write) keys[{slot, written_round}] <= written_key;
    read <= keys[next_key];
    round_key <= read;
  end

  // Each tweak's first block is in a queue of the same length, so this one always has room.
  aes_queue #(128) made (.room(), .push(done), .pushed(result), .head(tweak), .empty(), .*);
  /* verilator lint_on PINCONNECTEMPTY */
endmodule
