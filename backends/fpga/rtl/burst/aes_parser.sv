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

    input  logic                 room,
    output logic                 push,
    output logic [          3:0] step,
    output logic [SLOT_BITS-1:0] slot,
    output logic [          1:0] key_size,
    output logic                 decrypt,
    output logic [          4:0] lane,
    output logic                 first,
    output logic                 last,
    output logic                 starts_unit,
    output logic [         15:0] keep,
    output logic [        127:0] data,

    // From the last header, for its key or its tweaks.
    output logic [SLOT_BITS-1:0] held_slot,
    output logic [          1:0] held_size,
    output logic                 held_decrypt,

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
  // So much waits for a state's top two bits that they have meanings: it takes a beat, and a header.
  localparam logic [4:0] HEADER = 5'b11_000, KEY_LOW = 5'b10_000, KEY_HIGH = 5'b10_001;
  localparam logic [4:0] IV = 5'b10_010, EXTRA = 5'b10_011, TEXT = 5'b10_100, TAG = 5'b10_101;
  localparam logic [4:0] TAIL_WHOLE = 5'b10_110, TAIL_PART = 5'b10_111;
  // These make a step of their own, or wait for something else.
  localparam logic [4:0] IV_END = 0, RESEED = 1, MAKE_TAG = 2, TAIL_REST = 3;
  localparam logic [4:0] KEY_DRAIN = 4, KEY_EXPAND = 5, REFUSED = 6;
  // The bits of a header's last word
  localparam int DECRYPT = 3, SIZE = 4, HAS_IV = 6, HAS_EXTRA = 7, HAS_TEXT = 8, HAS_TAIL = 9;
  localparam int SLOT = 10, NUMBER = 19, UNIT_STEP = 24;

  (* fsm_encoding = "none" *) logic [4:0] state;
  logic [4:0] next_state;
  logic wants_beat, at_header;

  assign {wants_beat, at_header} = state[4:3];

  // What follows what, for a header's last word

  /* verilator lint_off UNUSED */
  function automatic logic is_gcm(input logic [26:0] word);
    is_gcm = GCM && word[2:0] == OP_GCM;
  endfunction

  function automatic logic is_xts(input logic [26:0] word);
    is_xts = XTS && word[2:0] == OP_XTS;
  endfunction

  function automatic logic is_supported(input logic [26:0] word);
    logic knows_op, knows_size, needs_inverse, has_slot, is_empty;
    knows_op = word[2:0] == OP_KEY || is_gcm(word) || is_xts(word) ||
        (BASIC && word[2:0] != OP_GCM && word[2:0] != OP_XTS);
    knows_size = LONG_KEYS ? word[SIZE+:2] != 2'd3 : word[SIZE+:2] == 2'd0;
    needs_inverse = word[2:0] == OP_CBC_DECRYPT ||
        (word[DECRYPT] && word[2:0] != OP_CTR && !is_gcm(word));
    has_slot = (word[SLOT+:9] >> SLOT_BITS) == 0;
    is_empty = is_xts(word) && !word[HAS_TEXT] && !word[HAS_TAIL];
    is_supported = knows_op && knows_size && (INVERSE || !needs_inverse) && has_slot && !is_empty;
  endfunction

  function automatic logic [4:0] after_text(input logic [26:0] word);
    if (is_gcm(word)) after_text = word[DECRYPT] ? TAG : MAKE_TAG;
    else after_text = is_xts(word) && word[HAS_TAIL] ? TAIL_WHOLE : HEADER;
  endfunction

  function automatic logic [4:0] after_extra(input logic [26:0] word);
    after_extra = word[HAS_TEXT] || !(is_gcm(word) || is_xts(word)) ? TEXT : after_text(word);
  endfunction

  function automatic logic [4:0] after_iv(input logic [26:0] word);
    if (word[2:0] == OP_CBC_LANE) after_iv = HEADER;
    else after_iv = is_gcm(word) && word[HAS_EXTRA] ? EXTRA : after_extra(word);
  endfunction

  function automatic logic [4:0] after_header(input logic [26:0] word);
    if (!is_supported(word)) after_header = REFUSED;
    else if (word[2:0] == OP_KEY) after_header = KEY_LOW;
    else if (word[2:0] == OP_ECB || word[2:0] == OP_CBC_ROWS) after_header = TEXT;
    else after_header = (is_gcm(word) || is_xts(word)) && !word[HAS_IV] ? after_iv(word) : IV;
  endfunction
  /* verilator lint_on UNUSED */

  // The header on offer, and the last one taken

  logic [26:0] offered, held;
  logic [2:0] op;
  logic [4:0] number;
  logic gcm, xts, rows;

  assign offered = s_axis_tdata[122:96];
  assign op = held[2:0];
  assign number = held[NUMBER+:5];
  assign gcm = is_gcm(held);
  assign xts = is_xts(held);
  assign rows = BASIC && op == OP_CBC_ROWS;
  assign held_slot = held[SLOT+:SLOT_BITS];
  assign held_size = LONG_KEYS ? held[SIZE+:2] : 2'd0;
  assign held_decrypt = held[DECRYPT];
  assign for_tweaks = XTS && held[HAS_EXTRA];

  // A CBC stream's key goes with its lane.
  logic [SLOT_BITS+1:0] lane_keys[32];
  logic [SLOT_BITS+1:0] chosen_key;
  logic [4:0] row_lane;

  assign chosen_key = at_header ? {offered[SIZE+:2], offered[SLOT+:SLOT_BITS]} :
                      rows ? lane_keys[row_lane] : {held_size, held_slot};
  assign slot = chosen_key[SLOT_BITS-1:0];
  assign key_size = LONG_KEYS ? chosen_key[SLOT_BITS+:2] : 2'd0;
  assign decrypt = at_header ? offered[DECRYPT] : held_decrypt;
  assign lane = rows ? row_lane : BASIC && op == OP_CBC_LANE ? number : 5'd0;

  logic makes_step, taken, moves;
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
      HEADER: begin
        next_state = after_header(offered);
        makes_step = is_gcm(offered) && is_supported(offered);
        step = aes_steps::GCM_START;
      end
      KEY_LOW: {next_state, makes_step} = {held_size == 2'd0 ? KEY_DRAIN : KEY_HIGH, 1'b0};
      KEY_HIGH: {next_state, makes_step} = {KEY_DRAIN, 1'b0};
      KEY_DRAIN: {next_state, makes_step} = {idle ? KEY_EXPAND : KEY_DRAIN, 1'b0};
      KEY_EXPAND: {next_state, makes_step} = {loading ? KEY_EXPAND : HEADER, 1'b0};
      IV: begin
        next_state = !gcm ? after_iv(held) : s_axis_tlast ? IV_END : IV;
        makes_step = !xts;
        step = gcm ? aes_steps::GCM_HASH : op == OP_CBC_LANE ? aes_steps::CBC_LANE : aes_steps::SEED;
      end
      IV_END: {next_state, step} = {RESEED, aes_steps::GCM_IV_END};
      RESEED: {next_state, step} = {after_iv(held), aes_steps::GCM_RESEED};
      EXTRA: {next_state, step} = {s_axis_tlast ? after_extra(held) : EXTRA, aes_steps::GCM_HASH};
      TEXT: begin
        next_state = s_axis_tlast ? after_text(held) : TEXT;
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
  assign first = state == IV;

  // One XTS frame may hold many data units, with consecutive numbers.
  assign unit_mask = ~(12'hfff << number);
  assign tweak_wanted = taken && starts_unit;

  logic starts_xts, ends_unit;
  assign starts_xts = at_header ? is_xts(offered) && is_supported(offered) && !offered[HAS_IV] :
                                  xts && state == IV;
  assign ends_unit = xts && state == TEXT && number != 0 && !s_axis_tlast &&
      (blocks_in_unit & unit_mask) == unit_mask;

  always_ff @(posedge clock) begin
    if (moves) state <= next_state;
    if (taken) begin
      held_keep <= s_axis_tkeep;
      starts_unit <= starts_xts || ends_unit;
      blocks_in_unit <= state == TEXT ? blocks_in_unit + 1'b1 : '0;
      row_lane <= state == TEXT && row_lane != number ? row_lane + 1'b1 : '0;
    end
    if (at_header) held <= offered;
    if (at_header) unit_number <= {32'd0, s_axis_tdata[95:0]};
    else if (state == IV) unit_number <= s_axis_tdata;
    else if (tweak_start) unit_number[63:0] <= unit_number[63:0] + (64'd1 << held[UNIT_STEP+:3]);
    if (state == IV && op == OP_CBC_LANE) lane_keys[number] <= {held_size, held_slot};
    if (state == KEY_LOW) key[127:0] <= s_axis_tdata;
    if (state == KEY_HIGH && LONG_KEYS) key[255:128] <= s_axis_tdata;
    if (reset || at_header) key <= '0;
    if (reset) {state, starts_unit} <= {HEADER, 1'b0};
  end
endmodule
