// AES on messages that follow each other without a gap, each under its own key, through
// AXI4-Stream alone. backends/fpga/burst-ports.md has the format.
//
//   parser -> queue -> chaining -> cipher -> sealing -> queue
module aes_burst #(
    parameter bit GCM = 1,
    parameter bit XTS = 1,
    parameter bit BASIC = 1,      // ECB, CBC and CTR
    parameter bit LONG_KEYS = 1,  // 192 and 256 bits
    parameter bit INVERSE = 1,    // the inverse cipher, which GCM and CTR do not need
    parameter int SLOT_BITS = 8   // at most 9
) (
    input logic aclk,
    input logic aresetn,

    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,
    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,

    output logic [127:0] m_axis_tdata,
    output logic [ 15:0] m_axis_tkeep,
    output logic         m_axis_tlast,
    output logic         m_axis_tvalid,
    input  logic         m_axis_tready,

    output logic refused  // a header asked for what this form lacks; only a reset goes on
);
  // From a step's issue to its result: two to read a round key, and fourteen rounds.
  localparam int CIPHER_CYCLES = 16;

  logic clock, reset;
  assign clock = aclk;
  assign reset = !aresetn;

  // A step as the parser makes it, as it is issued, and as it leaves the cipher.

  logic [SLOT_BITS-1:0] parsed_slot, slot;
  logic [1:0] parsed_size, key_size;
  logic [3:0] parsed_step, step, done_step;
  logic [4:0] parsed_lane, lane, done_lane;
  logic [15:0] parsed_keep, keep, done_keep;
  logic [127:0] parsed_data, data, block, mask, done_mask, result;
  logic parsed_decrypt, parsed_first, parsed_last, decrypt, first, last, sends, inverse;
  logic parsed_new_tweak, new_tweak, uses_lane;
  logic done_decrypt, done_first, done_last, done_sends;

  logic parsed, room_for_step, step_waits, no_steps, issue, none_inside, idle;
  logic [SLOT_BITS-1:0] held_slot;
  logic [1:0] held_size;
  logic held_decrypt, for_tweaks, load, loading;
  logic tweak_ready, tweak_wanted, tweak_start, tweak_valid, tweak_pop, tweak_write;
  logic [255:0] key;
  logic [127:0] unit_number, tweak, written_key;
  logic [3:0] written_round;

  aes_parser #(GCM, XTS, BASIC, LONG_KEYS, INVERSE, SLOT_BITS) parser (
      .slot(parsed_slot), .key_size(parsed_size), .decrypt(parsed_decrypt),
      .room(room_for_step), .push(parsed), .step(parsed_step), .lane(parsed_lane),
      .first(parsed_first), .last(parsed_last), .keep(parsed_keep), .data(parsed_data),
      .starts_unit(parsed_new_tweak), .*
  );

  // A cycle late, which is soon enough: a key comes two beats after the last step.
  always_ff @(posedge clock) idle <= no_steps && none_inside;

  // What a step waits for is worked out before the queue, since `issue` has far to go.
  aes_queue #(SLOT_BITS + 160) steps (
      .room(room_for_step), .push(parsed),
      .pushed({parsed_slot, parsed_size, parsed_step, parsed_lane, parsed_keep, parsed_decrypt,
               parsed_first, parsed_last, parsed_data, parsed_new_tweak,
               aes_steps::needs_lane(parsed_step)}),
      .valid(step_waits), .pop(issue), .empty(no_steps),
      .head({slot, key_size, step, lane, keep, decrypt, first, last, data, new_tweak, uses_lane}), .*
  );

  if (XTS) begin : with_tweaks
    aes_tweaks #(SLOT_BITS) tweaks (
        .slot(held_slot), .key_size(held_size), .ready(tweak_ready), .wanted(tweak_wanted),
        .start(tweak_start), .valid(tweak_valid), .pop(tweak_pop), .*
    );
  end else begin : without_tweaks
    assign {tweak_ready, tweak_start, tweak_valid, tweak} = '0;
  end

  // A step is issued only when the output queue has room for it, so the pipeline never stalls.

  logic [5:0] promised;
  logic feeds_back;
  logic [4:0] fed_lane;
  logic [127:0] fed_back;

  aes_chaining #(GCM, XTS, BASIC) chaining (.valid(step_waits), .room(!promised[5]), .*);

  always_ff @(posedge clock) begin
    promised <= promised + 6'(issue && sends) - 6'(m_axis_tvalid && m_axis_tready);
    if (reset) promised <= '0;
  end

  // The cipher

  logic [15*128-1:0] round_keys;
  logic [130:0] entering, entered;
  logic [CIPHER_CYCLES:1] inside_cipher;

  aes_key_slots #(SLOT_BITS) store (
      .key_size(held_size), .decrypt(INVERSE && held_decrypt), .loaded_slot(held_slot),
      .wanted_slot(slot), .*
  );

  always_ff @(posedge clock) begin
    entering <= {inverse, key_size, block};
    entered <= entering;
    inside_cipher <= {inside_cipher[CIPHER_CYCLES-1:1], issue};
    if (reset) inside_cipher <= '0;
  end

  aes_agile cipher (
      .block(entered[127:0]), .key_size(LONG_KEYS ? entered[129:128] : 2'd0),
      .inverse(INVERSE && entered[130]), .*
  );

  /* verilator lint_off PINCONNECTEMPTY */
  aes_queue #(157) beside_cipher (
      .room(), .push(issue), .pushed({step, lane, keep, decrypt, first, last, sends, mask}),
      .valid(), .pop(inside_cipher[CIPHER_CYCLES]), .empty(none_inside),
      .head({done_step, done_lane, done_keep, done_decrypt, done_first, done_last, done_sends,
             done_mask}), .*
  );

  // The output

  logic sealed, out_last;
  logic [15:0] out_keep;
  logic [127:0] out_data;

  aes_sealing #(GCM) sealing (
      .done(inside_cipher[CIPHER_CYCLES]), .step(done_step), .decrypt(done_decrypt),
      .sends(done_sends), .lane(done_lane), .first(done_first), .last(done_last),
      .keep(done_keep), .mask(done_mask), .push(sealed), .*
  );

  // GCM's hash key passes by on out_data.
  aes_queue #(145, GCM) outputs (
      .room(), .push(sealed), .pushed({out_last, out_keep, out_data}), .valid(m_axis_tvalid),
      .pop(m_axis_tready), .head({m_axis_tlast, m_axis_tkeep, m_axis_tdata}), .empty(), .*
  );
  /* verilator lint_on PINCONNECTEMPTY */

`ifdef AES_CHECK_AXI
  axi_channel_rules #(145) input_rules (
      aclk, aresetn, s_axis_tvalid, s_axis_tready, {s_axis_tlast, s_axis_tkeep, s_axis_tdata}
  );
  axi_channel_rules #(145) output_rules (
      aclk, aresetn, m_axis_tvalid, m_axis_tready, {m_axis_tlast, m_axis_tkeep, m_axis_tdata}
  );
`endif
endmodule
