// Joins the generated key schedule to a generated cipher, through a store of round keys.
// `key`, `key_size` and `decrypt` hold still from `load` until the last block is done.
module aes_engine #(
    parameter bit UNROLLED = 1,
    parameter bit FULL = 1
) (
    input logic clock,
    input logic reset,

    input  logic [255:0] key,
    input  logic [  1:0] key_size,
    input  logic         decrypt,
    input  logic         load,
    output logic         loading,

    output logic         ready,
    input  logic         start,
    input  logic [127:0] block,
    output logic         done,   // for one cycle, with `result`
    output logic [127:0] result
);
  logic [31:0] word;
  logic [ 5:0] index;
  logic [ 3:0] slot;
  logic expanding;

  aes_key_schedule schedule (.start(load), .busy(expanding), .round_word(word), .*);
  assign slot = decrypt ? 4'd10 + {1'b0, key_size, 1'b0} - index[5:2] : index[5:2];

  if (UNROLLED) begin : unrolled
    // The rounds lie too far apart to reach in a cycle, so a word is relayed from three to the next
    // three. It still arrives ahead of any block.
    localparam int RELAYS = 5, WRITE_BITS = 1 + 6 + 32;

    logic [RELAYS*WRITE_BITS-1:0] relayed;
    logic [15*128-1:0] round_keys;
    logic [1:0] steady_size;
    logic steady_decrypt;

    always_ff @(posedge clock) begin
      relayed <= {relayed[0+:(RELAYS-1)*WRITE_BITS], expanding, slot, index[1:0], word};
      {steady_size, steady_decrypt} <= {key_size, decrypt};
      for (int i = 0; i < 60; i++) begin
        if (relayed[i/12*WRITE_BITS+32+:7] == {1'b1, 6'(i)}) begin
          round_keys[32*i+:32] <= relayed[i/12*WRITE_BITS+:32];
        end
      end
      if (reset) {relayed, round_keys} <= '0;
    end

    assign loading = expanding || relayed[WRITE_BITS-1];
    assign ready = 1'b1;
    if (FULL) begin : full
      aes_unrolled cipher (.key_size(steady_size), .decrypt(steady_decrypt), .*);
    end else begin : encrypt128
      aes_unrolled_encrypt128 cipher (.key_size(steady_size), .decrypt(steady_decrypt), .*);
    end
  end else begin : looped
    logic [  3:0] round_index;
    logic [127:0] round_key;

    assign loading = expanding;
    for (genvar column = 0; column < 4; column++) begin : store
      logic [31:0] words[16];
      always_ff @(posedge clock) if (loading && index[1:0] == column) words[slot] <= word;
      assign round_key[32*column+:32] = words[round_index];
    end

    if (FULL) begin : full
      aes_looped cipher (.*);
    end else begin : encrypt128
      aes_looped_encrypt128 cipher (.*);
    end
  end
endmodule
