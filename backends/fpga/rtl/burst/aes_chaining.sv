// The modes' side before the cipher. For each step it makes a block to encrypt, and a mask to add
// to the result. A step waits here if it needs a result that is still in the pipeline.
module aes_chaining #(
    parameter bit GCM = 1,
    parameter bit XTS = 1,
    parameter bit BASIC = 1
) (
    input logic clock,
    input logic reset,

    input  logic         valid,
    input  logic [  3:0] step,
    input  logic         decrypt,
    input  logic [  4:0] lane,
    input  logic         uses_lane,
    input  logic         new_tweak,
    input  logic [ 15:0] keep,
    input  logic [127:0] data,
    input  logic         room,     // for one more beat of output
    output logic         issue,

    output logic         inverse,
    output logic         sends,
    output logic [127:0] block,
    output logic [127:0] mask,

    input  logic         tweak_valid,
    output logic         tweak_pop,
    input  logic [127:0] tweak,

    // A result to keep: a CBC stream's last block, a stolen one, or the hash of an IV.
    input logic         feeds_back,
    input logic [  4:0] fed_lane,
    input logic [127:0] fed_back
);
  localparam int LANES = BASIC ? 32 : 1;

  function automatic logic [31:0] swap_word(input logic [31:0] word);
    swap_word = {word[7:0], word[15:8], word[23:16], word[31:24]};
  endfunction

  function automatic logic [127:0] swap_block(input logic [127:0] value);
    for (int i = 0; i < 4; i++) swap_block[32*i+:32] = swap_word(value[32*(3-i)+:32]);
  endfunction

  logic ecb, seed, ctr, cbc_decrypt, cbc_encrypt, xts, steal_whole, steal_merge;
  logic steal_rest, gcm_start, gcm_reseed, gcm_text, gcm_tag;

  assign ecb = BASIC && step == aes_steps::ECB;
  assign seed = BASIC && step == aes_steps::SEED;
  assign ctr = BASIC && step == aes_steps::CTR;
  assign cbc_decrypt = BASIC && step == aes_steps::CBC_DECRYPT;
  assign cbc_encrypt = BASIC && step == aes_steps::CBC_ENCRYPT;
  assign xts = XTS && step == aes_steps::XTS;
  assign steal_whole = XTS && step == aes_steps::STEAL_WHOLE;
  assign steal_merge = XTS && step == aes_steps::STEAL_MERGE;
  assign steal_rest = XTS && step == aes_steps::STEAL_REST;
  assign gcm_start = GCM && step == aes_steps::GCM_START;
  assign gcm_reseed = GCM && step == aes_steps::GCM_RESEED;
  assign gcm_text = GCM && step == aes_steps::GCM_TEXT;
  assign gcm_tag = GCM && step == aes_steps::GCM_TAG;

  // Results that come back

  logic [127:0] stored;
  logic [LANES-1:0] awaited;
  logic is_awaited, will_feed_back;

  assign will_feed_back = aes_steps::feeds_lane(step);

  if (BASIC) begin : many_lanes
    logic [127:0] lanes[LANES];
    always_ff @(posedge clock) if (feeds_back) lanes[fed_lane] <= fed_back;
    assign stored = lanes[lane];
    assign is_awaited = awaited[lane];
  end else begin : one_lane
    always_ff @(posedge clock) if (feeds_back) stored <= fed_back;
    assign is_awaited = awaited[0];
  end

  always_ff @(posedge clock) begin
    for (int i = 0; i < LANES; i++) begin
      if (feeds_back && (!BASIC || fed_lane == 5'(i))) awaited[i] <= 1'b0;
      if (issue && will_feed_back && (!BASIC || lane == 5'(i))) awaited[i] <= 1'b1;
    end
    if (reset) awaited <= '0;
  end

  assign issue = valid && room && !(uses_lane && is_awaited) && !(new_tweak && !tweak_valid);
  assign tweak_pop = issue && new_tweak;
  assign inverse = cbc_decrypt || (decrypt && (ecb || xts || steal_whole || steal_merge));
  assign sends = ecb || ctr || cbc_decrypt || cbc_encrypt || xts || steal_merge || steal_rest ||
      gcm_text || gcm_tag;

  // `chain` is the next counter or tweak, or the last ciphertext.

  logic [127:0] chain, this_tweak, next_tweak, used_tweak, filled, first_counter, counter;
  logic [31:0] first_count, next_count;
  logic swaps_tweaks;

  assign this_tweak = new_tweak ? tweak : chain;
  assign next_tweak = {this_tweak[126:0], 1'b0} ^ (this_tweak[127] ? 128'h87 : '0);
  assign swaps_tweaks = steal_whole && decrypt;
  assign used_tweak = swaps_tweaks ? next_tweak : this_tweak;
  for (genvar i = 0; i < 16; i++) begin : bytes
    assign filled[8*i+:8] = steal_merge && !keep[i] ? stored[8*i+:8] : data[8*i+:8];
  end
  assign first_counter = gcm_reseed ? stored : data;
  assign next_count = swap_word(swap_word(gcm_text ? chain[127:96] : first_counter[127:96]) + 32'd1);

  assign counter = {gcm_tag ? first_count : chain[127:96], chain[95:0]};

  always_comb begin
    if (xts || steal_whole || steal_merge) {block, mask} = {filled ^ used_tweak, used_tweak};
    else if (steal_rest) {block, mask} = {128'd0, stored};
    else if (ecb) {block, mask} = {data, 128'd0};
    else if (cbc_decrypt) {block, mask} = {data, chain};
    else if (cbc_encrypt) {block, mask} = {data ^ stored, 128'd0};
    else if (gcm_start) {block, mask} = '0;
    else {block, mask} = {counter, data};
  end

  always_ff @(posedge clock) begin
    if (issue) begin
      if (seed || cbc_decrypt) chain <= data;
      if (ctr) chain <= swap_block(swap_block(chain) + 128'd1);
      if (xts || steal_whole) chain <= swaps_tweaks ? this_tweak : next_tweak;
      if (gcm_start || gcm_reseed) {first_count, chain[95:0]} <= first_counter;
      if (gcm_start || gcm_reseed || gcm_text) chain[127:96] <= next_count;
    end
    if (reset) {chain, first_count} <= '0;
  end
endmodule
