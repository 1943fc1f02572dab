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

  aes_key_schedule schedule (.start(load), .busy(loading), .round_word(word), .*);
  assign slot = decrypt ? 4'd10 + {1'b0, key_size, 1'b0} - index[5:2] : index[5:2];

  if (UNROLLED) begin : unrolled
    logic [15*128-1:0] round_keys;

    always_ff @(posedge clock) begin
      if (reset) round_keys <= '0;
      else if (loading) begin
        for (int i = 0; i < 60; i++) if ({slot, index[1:0]} == 6'(i)) round_keys[32*i+:32] <= word;
      end
    end

    assign ready = 1'b1;
    if (FULL) begin : full
      aes_unrolled cipher (.*);
    end else begin : encrypt128
      aes_unrolled_encrypt128 cipher (.*);
    end
  end else begin : looped
    logic [  3:0] round_index;
    logic [127:0] round_key;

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
