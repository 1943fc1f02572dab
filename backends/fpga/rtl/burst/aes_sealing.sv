// The modes' side after the cipher: the mask, GHASH, and the tag or its verdict. Every step takes
// the same five cycles through it, so they stay in order and it never stalls.
module aes_sealing #(
    parameter bit GCM = 1
) (
    input logic clock,
    input logic reset,

    input logic         done,
    input logic [  3:0] step,
    input logic         decrypt,
    input logic         sends,
    input logic [  4:0] lane,
    input logic         first,
    input logic         last,
    input logic [ 15:0] keep,
    input logic [127:0] mask,
    input logic [127:0] result,

    output logic         feeds_back,
    output logic [  4:0] fed_lane,
    output logic [127:0] fed_back,

    output logic         push,
    output logic         out_last,
    output logic [ 15:0] out_keep,
    output logic [127:0] out_data
);
  localparam int STAGES = 5, NOTE_BITS = 26;

  function automatic logic [127:0] kept(input logic [127:0] value, input logic [15:0] bytes);
    for (int i = 0; i < 16; i++) kept[8*i+:8] = bytes[i] ? value[8*i+:8] : 8'd0;
  endfunction

  function automatic logic [63:0] bits_big_endian(input logic [35:0] bytes);
    logic [63:0] bits;
    bits = {25'd0, bytes, 3'd0};
    for (int i = 0; i < 8; i++) bits_big_endian[8*i+:8] = bits[8*(7-i)+:8];
  endfunction

  // What each step does here

  logic ciphers, keeps, closes, checks;
  logic [15:0] whole_keep;

  assign ciphers = step != aes_steps::CBC_LANE && step != aes_steps::STEAL_REST &&
      step != aes_steps::GCM_HASH && step != aes_steps::GCM_IV_END;
  assign keeps = aes_steps::feeds_lane(step);
  assign closes = GCM && (step == aes_steps::GCM_TAG || step == aes_steps::GCM_IV_END);
  assign checks = GCM && step == aes_steps::GCM_TAG && decrypt;
  assign whole_keep = step == aes_steps::STEAL_MERGE ? 16'hffff : keep;

  // Each stage's value, and a note of what is still to be done with it.

  logic [127:0] value, value_1, value_2, value_3, value_4, value_5, hash;
  logic [NOTE_BITS-1:0] note_1, note_2, note_3, note_4, note_5;
  logic [STAGES:1] present;
  logic sends_5, keeps_5, checks_5, closes_4;
  logic [15:0] keep_5;
  /* verilator lint_off UNUSED */
  logic closes_5;
  /* verilator lint_on UNUSED */

  assign value = kept(ciphers ? result ^ mask : mask, whole_keep);
  assign closes_4 = note_4[17];
  assign {sends_5, keeps_5, fed_lane, checks_5, closes_5, out_last, keep_5} = note_5;

  always_ff @(posedge clock) begin
    present <= {present[STAGES-1:1], done};
    {note_1, value_1} <= {sends, keeps, lane, checks, closes, last, whole_keep, value};
    {note_2, value_2} <= {note_1, value_1};
    {note_3, value_3} <= {note_2, value_2};
    {note_4, value_4} <= {note_3, value_3};
    {note_5, value_5} <= {note_4, closes_4 ? value_4 ^ kept(hash, note_4[15:0]) : value_4};
    if (reset) present <= '0;
  end

  // A wrong tag's difference from the right one never leaves the core.
  logic authentic;
  assign authentic = value_5 == '0 && keep_5[3:0] == 4'hf;

  assign push = present[STAGES] && sends_5;
  assign out_data = checks_5 ? {127'd0, authentic} : value_5;
  assign out_keep = checks_5 ? 16'h0001 : keep_5;
  assign feeds_back = present[STAGES] && keeps_5;
  assign fed_back = value_5;

  if (GCM) begin : hashing
    logic [127:0] key, text;
    logic [35:0] extra_bytes, text_bytes;
    logic [4:0] bytes, count;
    logic is_key, restart, is_extra, is_text, closing;

    always_comb begin
      count = '0;
      for (int i = 0; i < 16; i++) count = count + 5'(keep[i]);
    end

    always_ff @(posedge clock) begin
      is_key <= done && step == aes_steps::GCM_START;
      restart <= done && (step == aes_steps::GCM_START || step == aes_steps::GCM_RESEED);
      is_extra <= done && step == aes_steps::GCM_HASH && !first;
      is_text <= done && (step == aes_steps::GCM_TEXT || (step == aes_steps::GCM_HASH && first));
      closing <= done && closes;
      bytes <= count;
      text <= decrypt ? mask : value;
      if (is_key) key <= value_1;
      if (is_extra) extra_bytes <= extra_bytes + 36'(bytes);
      if (is_text) text_bytes <= text_bytes + 36'(bytes);
      if (restart) {extra_bytes, text_bytes} <= '0;
      if (reset) {key, is_key, restart, is_extra, is_text, closing} <= '0;
    end

    aes_ghash ghash (
        .take (is_extra || is_text || closing),
        .block(closing ? {bits_big_endian(text_bytes), bits_big_endian(extra_bytes)} : text),
        .*
    );
  end else begin : no_hashing
    assign hash = '0;
  end
endmodule
