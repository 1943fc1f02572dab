// Follows the results on their way from the core. It turns the rows of each tile back into a frame
// for each stream, and holds tags back until they can share a frame.
module aes_batch_results #(
    parameter bit TILES = 1
) (
    input logic clock,
    input logic reset,

    output logic        room_for_note,
    input  logic        push_note,
    input  logic [12:0] note,

    input  logic [127:0] result_data,
    input  logic [ 15:0] result_keep,
    input  logic         result_last,
    input  logic         result_valid,
    output logic         result_ready,

    output logic [127:0] m_axis_tdata,
    output logic [ 15:0] m_axis_tkeep,
    output logic         m_axis_tlast,
    output logic         m_axis_tvalid,
    input  logic         m_axis_tready
);
  /* verilator lint_off PINCONNECTEMPTY */

  // The command whose results are arriving

  logic [4:0] open_notes;
  logic gives_two_frames, holds_tag, releases, in_tile;
  /* verilator lint_off UNUSED */
  logic [4:0] last_lane;
  logic [3:0] last_row;
  /* verilator lint_on UNUSED */
  logic taken, in_second_frame, in_final_frame, ends_command;

  aes_queue #(13) notes (
      .room(), .push(push_note), .pushed(note), .valid(), .pop(ends_command), .empty(),
      .head({gives_two_frames, holds_tag, releases, in_tile, last_lane, last_row}), .*
  );

  assign room_for_note = open_notes < 5'd24;  // a few more may be on their way
  assign taken = result_valid && result_ready;
  assign in_final_frame = in_second_frame || !gives_two_frames;
  assign ends_command = taken && result_last && in_final_frame;

  always_ff @(posedge clock) begin
    open_notes <= open_notes + 5'(push_note) - 5'(ends_command);
    if (taken && result_last) in_second_frame <= !in_final_frame;
    if (reset) {open_notes, in_second_frame} <= '0;
  end

  // Results queue here, so that the core goes on while the tags leave.

  logic [146:0] pushed, head;
  logic in_last_run, valid, pop;

  assign pushed = {holds_tag && in_final_frame, releases, in_tile ? in_last_run : result_last,
                   result_keep, result_data};

  if (TILES) begin : with_tiles
    aes_transposer #(147) to_streams (
        .room(result_ready), .push(taken), .last_run(5'(last_row)), .last_beat(last_lane),
        .ends_tile(), .empty(), .*
    );
  end else begin : without_tiles
    aes_queue #(147) results (.room(result_ready), .push(taken), .empty(), .*);
    assign in_last_run = 1'b0;
  end

  // The tags

  logic [127:0] data, tag;
  logic [15:0] keep;
  logic is_tag, is_last_tag, last, is_releasing, stores_tag, tag_valid, tag_ends_frame;

  assign {is_tag, is_last_tag, last, keep, data} = head;
  assign stores_tag = valid && is_tag && !is_releasing;
  assign pop = !is_releasing && (is_tag || m_axis_tready);

  aes_queue #(129) tags (
      .room(), .push(stores_tag), .pushed({is_last_tag, data}), .valid(tag_valid),
      .pop(is_releasing && m_axis_tready), .head({tag_ends_frame, tag}), .empty(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */

  assign {m_axis_tvalid, m_axis_tlast, m_axis_tkeep, m_axis_tdata} =
      is_releasing ? {tag_valid, tag_ends_frame, 16'hffff, tag} : {valid && !is_tag, last, keep, data};

  always_ff @(posedge clock) begin
    if (stores_tag && is_last_tag) is_releasing <= 1'b1;
    if (is_releasing && tag_valid && tag_ends_frame && m_axis_tready) is_releasing <= 1'b0;
    if (reset) is_releasing <= 1'b0;
  end
endmodule
