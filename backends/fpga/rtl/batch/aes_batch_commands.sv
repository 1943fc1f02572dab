// Follows the commands on their way to the core. It turns each tile of CBC streams into rows, and
// notes for aes_batch_results what each command will give.
module aes_batch_commands #(
    parameter bit TILES = 1
) (
    input logic clock,
    input logic reset,

    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,
    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,

    output logic [127:0] command_data,
    output logic [ 15:0] command_keep,
    output logic         command_last,
    output logic         command_valid,
    input  logic         command_ready,

    input  logic        room_for_note,
    output logic        push_note,
    output logic [12:0] note
);
  localparam logic [2:0] OP_KEY = 0, OP_CBC_DECRYPT = 2, OP_CTR = 3, OP_XTS = 4, OP_GCM = 5;
  localparam logic [2:0] OP_CBC_LANE = 6, OP_CBC_ROWS = 7;

  // The beat on offer, if it is a header

  logic [2:0] op;
  logic [3:0] last_row, announced;
  logic [4:0] last_lane;
  logic decrypt, has_iv, has_extra, has_text, has_tail, gathers, releases;
  logic gcm, tile, gives_two_frames;

  assign last_row = s_axis_tdata[3:0];
  assign {decrypt, op} = s_axis_tdata[99:96];
  assign {has_tail, has_text, has_extra, has_iv} = s_axis_tdata[105:102];
  assign last_lane = s_axis_tdata[119:115];
  assign {releases, gathers} = s_axis_tdata[124:123];

  assign gcm = op == OP_GCM;
  assign tile = TILES && op == OP_CBC_ROWS && gathers;
  assign gives_two_frames = has_text && (gcm || (op == OP_XTS && has_tail));
  assign note = {gives_two_frames, gcm && gathers, releases, tile, last_lane, last_row};

  // The frames that follow it, from the lowest bit: an IV, additional data, the text or a key, and
  // a tail or a tag.
  always_comb begin
    case (op)
      OP_GCM: announced = {decrypt, has_text, has_extra, has_iv};
      OP_XTS: announced = {has_tail, has_text, 1'b0, has_iv};
      OP_CBC_DECRYPT, OP_CTR: announced = 4'b0101;
      OP_CBC_LANE: announced = 4'b0001;
      default: announced = 4'b0100;
    endcase
  end

  // The command under way

  logic [3:0] due;
  logic at_header, in_gcm, in_tile, ends_tile, is_one_beat, ends_frame, taken, is_open;

  assign at_header = due == '0;
  assign is_one_beat = in_gcm ? due == 4'b1000 : due[0];
  assign ends_frame = in_tile ? ends_tile : is_one_beat || s_axis_tlast;
  assign taken = s_axis_tvalid && s_axis_tready;
  assign push_note = taken && at_header && op != OP_KEY && op != OP_CBC_LANE;

  always_ff @(posedge clock) begin
    if (taken && at_header) {due, in_gcm, in_tile} <= {announced, gcm, tile};
    else if (taken && ends_frame) {due, in_tile} <= {due & (due - 1'b1), 1'b0};
    // A beat that the core has been offered stays on offer.
    is_open <= room_for_note || (is_open && s_axis_tvalid && !s_axis_tready);
    if (reset) {due, in_tile, is_open} <= '0;
  end

  // Beats go straight to the core, but for a tile and whatever follows before it has left.

  logic [144:0] offered, queued;
  logic is_queueing, may_queue, queued_valid;

  assign offered = {in_tile ? ends_tile : s_axis_tlast, s_axis_tkeep, s_axis_tdata};
  assign {command_last, command_keep, command_data} =
      is_queueing ? queued : {s_axis_tlast, s_axis_tkeep, s_axis_tdata};
  assign command_valid = is_queueing ? queued_valid : s_axis_tvalid && is_open;
  assign s_axis_tready = is_open && (is_queueing ? may_queue : command_ready);

  if (TILES) begin : with_tiles
    logic [4:0] last_run, last_beat;
    logic room, empty, in_key;

    /* verilator lint_off PINCONNECTEMPTY */
    aes_transposer #(145) to_rows (
        .push(taken && is_queueing), .pushed(offered), .in_last_run(), .valid(queued_valid),
        .pop(command_ready), .head(queued), .*
    );
    /* verilator lint_on PINCONNECTEMPTY */

    // A key waits outside, since a reset would not clear it from the RAM.
    assign may_queue = room && (at_header || !in_key);

    always_ff @(posedge clock) begin
      if (at_header) {last_run, last_beat, in_key} <= {last_lane, 5'(last_row), op == OP_KEY};
      if (taken && at_header && tile) is_queueing <= 1'b1;
      else if (empty && !in_tile && !taken) is_queueing <= 1'b0;
      if (reset) is_queueing <= 1'b0;
    end
  end else begin : without_tiles
    assign {is_queueing, may_queue, queued_valid, ends_tile} = '0;
    assign queued = offered;
  end
endmodule
