// Turns the input stream into steps, one a cycle, and hands keys and tweaks to their own units.
module aes_parser #(
    parameter bit GCM = 1,
    parameter bit XTS = 1,
    parameter bit BASIC = 1,
    parameter bit LONG_KEYS = 1,
    parameter bit INVERSE = 1,
    parameter int SLOT_BITS = 8
) (
    input logic clock,
    input logic reset,

    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,
    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,
    output logic         refused,

    // These three also describe a key or a tweak.
    output logic [SLOT_BITS-1:0] slot,
    output logic [          1:0] key_size,
    output logic                 decrypt,

    input  logic         room,
    output logic         push,
    output logic [  3:0] step,
    output logic [  4:0] lane,
    output logic         first,
    output logic         last,
    output logic [ 15:0] keep,
    output logic [127:0] data,

    input  logic         idle,
    output logic [255:0] key,
    output logic         for_tweaks,
    output logic         load,
    input  logic         loading,

    input  logic         tweak_ready,
    output logic         tweak_wanted,
    input  logic         tweak_start,
    output logic [127:0] unit_number
);
  localparam logic [2:0] OP_KEY = 0, OP_ECB = 1, OP_CBC_DECRYPT = 2, OP_CTR = 3, OP_XTS = 4;
  localparam logic [2:0] OP_GCM = 5, OP_CBC_LANE = 6, OP_CBC_ROWS = 7;
  // These wait for a beat.
  localparam logic [3:0] HEADER = 0, KEY_LOW = 1, KEY_HIGH = 2, IV = 3, EXTRA = 4, TEXT = 5;
  localparam logic [3:0] TAG = 6, TAIL_WHOLE = 7, TAIL_PART = 8;
  // These make a step of their own, or wait for something else.
  localparam logic [3:0] IV_END = 9, RESEED = 10, MAKE_TAG = 11, TAIL_REST = 12;
  localparam logic [3:0] KEY_DRAIN = 13, KEY_EXPAND = 14, REFUSED = 15;

  logic [3:0] state, next_state;
  logic at_header, wants_beat;  // registers of their own, since so much waits for them

  // The header

  logic [26:0] command, held_command;
  logic [2:0] op, unit_step;
  logic [4:0] number;
  logic has_iv, has_extra, has_text, has_tail, gcm, xts, rows, supported;

  assign command = at_header ? s_axis_tdata[122:96] : held_command;
  assign op = command[2:0];
  assign {has_tail, has_text, has_extra, has_iv} = command[9:6];
  assign {unit_step, number} = command[26:19];
  assign gcm = GCM && op == OP_GCM;
  assign xts = XTS && op == OP_XTS;
  assign rows = BASIC && op == OP_CBC_ROWS;
  assign decrypt = command[3];
  assign for_tweaks = XTS && has_extra;
  assign supported = (op == OP_KEY || gcm || xts || (BASIC && op != OP_GCM && op != OP_XTS)) &&
      (LONG_KEYS ? command[5:4] != 2'd3 : command[5:4] == 2'd0) &&
      (INVERSE || op == OP_CTR || gcm || !(decrypt || op == OP_CBC_DECRYPT)) &&
      (command[18:10] >> SLOT_BITS) == 0 && (!xts || has_text || has_tail);

  // A CBC stream's key goes with its lane.
  logic [SLOT_BITS+1:0] lane_keys[32];
  logic [SLOT_BITS+1:0] own_key, chosen_key;
  logic [4:0] row_lane;

  assign own_key = {command[5:4], command[10+:SLOT_BITS]};
  assign chosen_key = BASIC && held_command[2:0] == OP_CBC_ROWS && state == TEXT ?
      lane_keys[row_lane] : own_key;
  assign slot = chosen_key[SLOT_BITS-1:0];
  assign key_size = LONG_KEYS ? chosen_key[SLOT_BITS+:2] : 2'd0;
  assign lane = rows ? row_lane : BASIC && op == OP_CBC_LANE ? number : 5'd0;

  // What follows what

  logic [3:0] after_header, after_iv, after_extra, after_text;

  assign after_text = gcm ? (decrypt ? TAG : MAKE_TAG) : xts && has_tail ? TAIL_WHOLE : HEADER;
  assign after_extra = has_text || !(gcm || xts) ? TEXT : after_text;
  assign after_iv = op == OP_CBC_LANE ? HEADER : gcm && has_extra ? EXTRA : after_extra;
  assign after_header = !supported ? REFUSED :
                        op == OP_KEY ? KEY_LOW :
                        op == OP_ECB || rows ? TEXT :
                        (gcm || xts) && !has_iv ? after_iv : IV;

  logic makes_step, taken, moves, starts_unit;
  logic [15:0] held_keep;
  logic [11:0] blocks_in_unit, unit_mask;

  assign s_axis_tready = wants_beat && room && !(starts_unit && !tweak_ready);
  assign taken = s_axis_tvalid && s_axis_tready;
  assign moves = wants_beat ? taken : room;
  assign push = moves && makes_step;
  assign refused = state == REFUSED;
  assign load = state == KEY_DRAIN && idle;

  always_comb begin
    next_state = state;
    makes_step = 1'b1;
    step = aes_steps::ECB;
    case (state)
      HEADER: {next_state, makes_step, step} = {after_header, gcm && supported, aes_steps::GCM_START};
      KEY_LOW: {next_state, makes_step} = {key_size == 2'd0 ? KEY_DRAIN : KEY_HIGH, 1'b0};
      KEY_HIGH: {next_state, makes_step} = {KEY_DRAIN, 1'b0};
      KEY_DRAIN: {next_state, makes_step} = {idle ? KEY_EXPAND : KEY_DRAIN, 1'b0};
      KEY_EXPAND: {next_state, makes_step} = {loading ? KEY_EXPAND : HEADER, 1'b0};
      IV: begin
        next_state = !gcm ? after_iv : s_axis_tlast ? IV_END : IV;
        makes_step = !xts;
        step = gcm ? aes_steps::GCM_HASH : op == OP_CBC_LANE ? aes_steps::CBC_LANE : aes_steps::SEED;
      end
      IV_END: {next_state, step} = {RESEED, aes_steps::GCM_IV_END};
      RESEED: {next_state, step} = {after_iv, aes_steps::GCM_RESEED};
      EXTRA: {next_state, step} = {s_axis_tlast ? after_extra : EXTRA, aes_steps::GCM_HASH};
      TEXT: begin
        next_state = s_axis_tlast ? after_text : TEXT;
        step = gcm ? aes_steps::GCM_TEXT :
               xts ? aes_steps::XTS :
               rows ? aes_steps::CBC_ENCRYPT :
               op == OP_CTR ? aes_steps::CTR :
               op == OP_CBC_DECRYPT ? aes_steps::CBC_DECRYPT : aes_steps::ECB;
      end
      TAG, MAKE_TAG: {next_state, step} = {HEADER, aes_steps::GCM_TAG};
      TAIL_WHOLE: {next_state, step} = {TAIL_PART, aes_steps::STEAL_WHOLE};
      TAIL_PART: {next_state, step} = {TAIL_REST, aes_steps::STEAL_MERGE};
      TAIL_REST: {next_state, step} = {HEADER, aes_steps::STEAL_REST};
      default: makes_step = 1'b0;
    endcase
  end

  // The step's data. Null bytes become zeros, which is GHASH's padding.

  logic [127:0] kept;

  for (genvar i = 0; i < 16; i++) begin : bytes
    assign kept[8*i+:8] = wants_beat && s_axis_tkeep[i] ? s_axis_tdata[8*i+:8] : 8'd0;
  end
  assign data  = {at_header ? 32'h01000000 : kept[127:96], kept[95:0]};
  assign keep  = wants_beat ? s_axis_tkeep : state == TAIL_REST ? held_keep : 16'hffff;
  assign last  = state == TEXT ? s_axis_tlast : state != TAIL_PART;
  assign first = state == IV || starts_unit;

  // One XTS frame may hold many data units, with consecutive numbers.
  assign unit_mask = ~(12'hfff << number);
  assign tweak_wanted = taken && starts_unit;

  logic starts_xts, ends_unit;
  assign starts_xts = xts && (at_header ? supported && !has_iv : state == IV);
  assign ends_unit = xts && state == TEXT && number != 0 && !s_axis_tlast &&
      (blocks_in_unit & unit_mask) == unit_mask;

  always_ff @(posedge clock) begin
    if (moves) begin
      state <= next_state;
      at_header <= next_state == HEADER;
      wants_beat <= next_state <= TAIL_PART;
    end
    if (taken) begin
      held_keep <= s_axis_tkeep;
      starts_unit <= starts_xts || ends_unit;
      blocks_in_unit <= state == TEXT ? blocks_in_unit + 1'b1 : '0;
      row_lane <= state == TEXT && row_lane != number ? row_lane + 1'b1 : '0;
    end
    if (at_header) held_command <= command;
    if (at_header) unit_number <= {32'd0, s_axis_tdata[95:0]};
    else if (state == IV) unit_number <= s_axis_tdata;
    else if (tweak_start) unit_number[63:0] <= unit_number[63:0] + (64'd1 << unit_step);
    if (state == IV && op == OP_CBC_LANE) lane_keys[number] <= own_key;
    if (state == KEY_LOW) key[127:0] <= s_axis_tdata;
    if (state == KEY_HIGH && LONG_KEYS) key[255:128] <= s_axis_tdata;
    if (reset || at_header) key <= '0;
    if (reset) {state, at_header, wants_beat, starts_unit} <= {HEADER, 3'b110};
  end
endmodule
