// A queue in block RAM that can turn a tile on its side. A tile arrives as several runs of equal
// length. It leaves as the first beat of every run, then the second of every run, and so on.
// There is room for two tiles of 512 beats, so that one fills while the other drains.
module aes_transposer #(
    parameter int WIDTH = 1
) (
    input logic clock,
    input logic reset,

    output logic             room,
    input  logic             push,
    input  logic [WIDTH-1:0] pushed,

    // Of the beat on offer. The shape holds still throughout a tile.
    input  logic       in_tile,
    input  logic [4:0] last_run,
    input  logic [4:0] last_beat,
    output logic       in_last_run,
    output logic       ends_tile,

    output logic             valid,
    input  logic             pop,
    output logic [WIDTH-1:0] head,
    output logic             empty
);
  (* ram_style = "block", no_rw_check *) logic [WIDTH-1:0] entries[1024];
  // Each beat is written where it will be read. Those before `complete` may be read.
  logic [10:0] place, complete, read;
  logic [4:0] run, beat;

  assign in_last_run = run == last_run;
  assign ends_tile = in_tile && in_last_run && beat == last_beat;

  always_ff @(posedge clock) begin
    // It is a cycle old, which is too old after a whole tile.
    room <= 11'(complete - read) <= 11'd512 && !(push && ends_tile);
    if (push) begin
      entries[place[9:0]] <= pushed;
      if (!in_tile || ends_tile) begin
        {run, beat} <= '0;
        place <= place + 1'b1;
        complete <= place + 1'b1;
      end else if (beat == last_beat) begin
        {run, beat} <= {run + 1'b1, 5'd0};
        place <= complete + 11'(run) + 1'b1;
      end else begin
        beat  <= beat + 1'b1;
        place <= place + 11'(last_run) + 1'b1;
      end
    end
    if (reset) {place, complete, run, beat} <= '0;
  end

  // A block RAM is slow to answer, so a register follows it.
  logic [WIDTH-1:0] fetched;
  logic is_fetched;

  assign empty = complete == read && !is_fetched && !valid;

  always_ff @(posedge clock) begin
    if (pop || !valid) begin
      fetched <= entries[read[9:0]];
      is_fetched <= complete != read;
      if (complete != read) read <= read + 1'b1;
      {valid, head} <= {is_fetched, fetched};
    end
    if (reset) {read, is_fetched, valid} <= '0;
  end
endmodule
