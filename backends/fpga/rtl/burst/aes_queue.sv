// First in, first out: 31 entries of RAM, and a register for the one at the head. The next free entry
// is written in every cycle, so that `push` has only a counter to reach.
module aes_queue #(
    parameter int WIDTH = 1,
    // Keeps what was never pushed from showing at the head of an empty queue.
    parameter bit DISCREET = 0
) (
    input logic clock,
    input logic reset,

    output logic             room,
    input  logic             push,
    input  logic [WIDTH-1:0] pushed,

    output logic             valid,
    input  logic             pop,
    output logic [WIDTH-1:0] head,
    output logic             empty
);
  logic [WIDTH-1:0] entries[32];
  logic [4:0] written, read;

  assign empty = written == read && !valid;

  always_ff @(posedge clock) begin
    entries[written] <= pushed;
    if (push) written <= written + 1'b1;
    room <= 5'(written - read) < 5'd30;  // it is a cycle old
    if (pop || !valid) begin
      if (!DISCREET || written != read) head <= entries[read];
      valid <= written != read;
      if (written != read) read <= read + 1'b1;
    end
    if (reset) {written, read, valid} <= '0;
  end
endmodule
