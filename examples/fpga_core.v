// A small core with the ports of backends/fpga/burst-ports.md: AES-128 in ECB encryption and CTR,
// a round a cycle. It stores only the keys, and makes each round key as it goes.
//
//   aesbench --backend fpga --set fpga.core=fpga_core.v --cipher aes-128-ctr --sizes 16..64K:x16
module fpga_core (
    input wire aclk,
    input wire aresetn,

    input  wire [127:0] s_axis_tdata,
    input  wire [ 15:0] s_axis_tkeep,
    input  wire         s_axis_tlast,
    input  wire         s_axis_tvalid,
    output wire         s_axis_tready,

    output wire [127:0] m_axis_tdata,
    output reg  [ 15:0] m_axis_tkeep,
    output reg          m_axis_tlast,
    output wire         m_axis_tvalid,
    input  wire         m_axis_tready,

    output wire refused
);
  // AES. Byte i of a block is bits 8i and up.

  function [7:0] doubled(input [7:0] x);
    doubled = {x[6:0], 1'b0} ^ (x[7] ? 8'h1b : 8'h00);
  endfunction

  // The powers of 3 are all of the field but 0, and the inverse of 3^i is 3^(255 - i).
  reg [7:0] sbox[0:255];
  initial begin : fill_sbox
    reg [7:0] powers[0:255];
    reg [7:0] x;
    integer i;
    powers[0] = 8'd1;
    for (i = 1; i < 256; i = i + 1) powers[i] = powers[i-1] ^ doubled(powers[i-1]);
    sbox[0] = 8'h63;
    for (i = 0; i < 255; i = i + 1) begin
      x = powers[255-i];
      sbox[powers[i]] = x ^ {x[6:0], x[7]} ^ {x[5:0], x[7:6]} ^ {x[4:0], x[7:5]} ^
          {x[3:0], x[7:4]} ^ 8'h63;
    end
  end

  function [127:0] shifted_and_substituted(input [127:0] x);
    integer i;
    for (i = 0; i < 16; i = i + 1) shifted_and_substituted[8*i+:8] = sbox[x[8*(5*i%16)+:8]];
  endfunction

  function [127:0] mixed(input [127:0] x);
    reg [63:0] twice;
    reg [31:0] column;
    integer i;
    for (i = 0; i < 16; i = i + 1) begin
      twice = {2{x[32*(i/4)+:32]}};
      column = twice[8*(i%4)+:32];
      mixed[8*i+:8] = doubled(column[7:0] ^ column[15:8]) ^ column[15:8] ^ column[23:16] ^
          column[31:24];
    end
  endfunction

  function [127:0] next_round_key(input [127:0] k, input [7:0] rcon);
    reg [31:0] word;
    integer i;
    begin
      word = {sbox[k[103:96]], sbox[k[127:120]], sbox[k[119:112]], sbox[k[111:104]] ^ rcon};
      for (i = 0; i < 4; i = i + 1) begin
        word = word ^ k[32*i+:32];
        next_round_key[32*i+:32] = word;
      end
    end
  endfunction

  function [127:0] reversed(input [127:0] x);
    integer i;
    for (i = 0; i < 16; i = i + 1) reversed[8*i+:8] = x[8*(15-i)+:8];
  endfunction

  // The commands

  localparam [2:0] OP_KEY = 0, OP_ECB = 1, OP_CTR = 3;
  localparam [2:0] HEADER = 0, KEY = 1, IV = 2, TEXT = 3, ROUNDS = 4, SEND = 5, REFUSED = 6;

  wire [2:0] operation = s_axis_tdata[98:96];
  wire decrypt = s_axis_tdata[99];
  wire long_key = s_axis_tdata[101:100] != 0;

  reg [2:0] state;
  reg [7:0] slot, rcon;
  reg counts;
  reg [127:0] keys[0:255];
  reg [127:0] block, round_key, counter, mask;

  wire last_round = rcon == 8'h36;
  wire [127:0] key_now = next_round_key(round_key, rcon);
  wire [127:0] substituted = shifted_and_substituted(block);

  assign s_axis_tready = state <= TEXT;
  assign m_axis_tvalid = state == SEND;
  assign m_axis_tdata = block ^ mask;
  assign refused = state == REFUSED;

  always @(posedge aclk) begin
    case (state)
      HEADER:
      if (s_axis_tvalid) begin
        slot   <= s_axis_tdata[113:106];
        counts <= operation == OP_CTR;
        if (long_key) state <= REFUSED;
        else if (operation == OP_CTR) state <= IV;
        else if (operation == OP_KEY && !decrypt) state <= KEY;
        else if (operation == OP_ECB && !decrypt) state <= TEXT;
        else state <= REFUSED;
      end
      KEY: if (s_axis_tvalid) {keys[slot], state} <= {s_axis_tdata, HEADER};
      IV:
      if (s_axis_tvalid) begin
        counter <= reversed(s_axis_tdata);
        state <= TEXT;
      end
      TEXT:
      if (s_axis_tvalid) begin
        block <= (counts ? reversed(counter) : s_axis_tdata) ^ keys[slot];
        mask <= counts ? s_axis_tdata : 128'd0;
        counter <= counter + 1;
        {round_key, rcon} <= {keys[slot], 8'h01};
        {m_axis_tkeep, m_axis_tlast} <= {s_axis_tkeep, s_axis_tlast};
        state <= ROUNDS;
      end
      ROUNDS: begin
        block <= (last_round ? substituted : mixed(substituted)) ^ key_now;
        {round_key, rcon} <= {key_now, doubled(rcon)};
        if (last_round) state <= SEND;
      end
      SEND: if (m_axis_tready) state <= m_axis_tlast ? HEADER : TEXT;
      default: ;
    endcase
    if (!aresetn) state <= HEADER;
  end
endmodule
