// First in, first out: 32 entries of RAM, and a register for the one at the head.
module aes_queue #(
    parameter int WIDTH = 1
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
  logic [5:0] written, read;  // modulo twice the entries

  assign room  = written != {!read[5], read[4:0]};
  assign empty = written == read && !valid;

  always_ff @(posedge clock) begin
    if (push) begin
      entries[written[4:0]] <= pushed;
      written <= written + 1'b1;
    end
    if (pop || !valid) begin
      head  <= entries[read[4:0]];
      valid <= written != read;
      if (written != read) read <= read + 1'b1;
    end
    if (reset) {written, read, valid} <= '0;
  end
endmodule
