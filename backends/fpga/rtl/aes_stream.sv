// AES on 128-bit AXI4-Stream, set up over AXI4-Lite. backends/fpga/ports.md has the register map.
module aes_stream #(
    parameter bit UNROLLED = 1,  // a block a cycle; or else a round a cycle
    parameter bit FULL = 1,      // every key size, both ways; or else the AES-128 forward cipher
    parameter bit MODES = 1      // ECB, CBC and CTR; or else ECB
) (
    input logic aclk,
    input logic aresetn,

    input  logic [ 5:0] s_axi_awaddr,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [ 5:0] s_axi_araddr,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,

    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,
    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,

    output logic [127:0] m_axis_tdata,
    output logic [ 15:0] m_axis_tkeep,
    output logic         m_axis_tlast,
    output logic         m_axis_tvalid,
    input  logic         m_axis_tready
);
  localparam logic [3:0] CONTROL = 0, STATUS = 1, FEATURES = 2, IV = 4, KEY = 8;
  localparam logic [1:0] ECB = 0, CTR = 2;
  // A block enters only when a queue slot awaits its result, so the cipher never has to stall.
  // For a block a cycle, the slots must outnumber the cycles that AES-256 spends inside.
  localparam int SLOT_BITS = UNROLLED ? 5 : 1;

  function automatic logic [127:0] swap_bytes(input logic [127:0] value);
    for (int i = 0; i < 16; i++) swap_bytes[8*i+:8] = value[8*(15-i)+:8];
  endfunction

  // Registers

  logic writing, write_refused, busy, keyed, load, loading;
  logic [3:0] write_address, write_bytes, read_address;
  logic [31:0] read_data;
  logic [255:0] key;
  logic [4:0] control;
  logic [1:0] key_size;
  logic cbc, ctr, decrypt, supported, to_iv, to_key;

  axi_lite_port #(.ADDRESS_BITS(6)) registers (.*);

  assign {ctr, cbc} = MODES ? control[1:0] : ECB;
  assign key_size = FULL ? control[3:2] : 2'd0;
  assign decrypt = FULL && control[4] && !ctr;

  assign to_iv = write_address[3:2] == IV[3:2];
  assign to_key = write_address >= KEY;
  assign supported = (MODES ? s_axi_wdata[1:0] != 2'd3 : s_axi_wdata[1:0] == ECB) &&
      (FULL ? s_axi_wdata[3:2] != 2'd3 :
              s_axi_wdata[3:2] == 2'd0 && (!s_axi_wdata[4] || s_axi_wdata[1:0] == CTR));
  assign write_refused = busy ||
      (write_address == CONTROL ? s_axi_wstrb[0] && !supported : !to_iv && !to_key);
  assign read_data = read_address == CONTROL ? {27'b0, control} :
                     read_address == STATUS ? {30'b0, busy, keyed && !load && !loading} :
                     read_address == FEATURES ? {29'b0, 1'(MODES), 1'(FULL), 1'(UNROLLED)} : '0;

  always_ff @(posedge aclk) begin
    load <= 1'b0;
    if (write_address == CONTROL && write_bytes[0]) begin
      control <= s_axi_wdata[4:0];
      load <= 1'b1;
      keyed <= 1'b1;
    end
    if (to_key && write_bytes != 0) begin
      keyed <= 1'b0;
      for (int i = 0; i < (FULL ? 32 : 16); i++) begin
        if (write_address[2:0] == 3'(i / 4) && write_bytes[i%4]) begin
          key[8*i+:8] <= s_axi_wdata[8*(i%4)+:8];
        end
      end
    end
    if (!aresetn) {control, load, keyed, key} <= '0;
  end

  // The modes

  logic ready, start, done, serial, advance;
  logic [127:0] chain, next_chain, result, masked;
  (* keep *) logic [127:0] block;  // one LUT a bit; Yosys would otherwise spread it over two
  logic [SLOT_BITS:0] started, finished, sent;  // counts of blocks, modulo twice the slots

  aes_engine #(.UNROLLED(UNROLLED), .FULL(FULL)) engine (.clock(aclk), .reset(!aresetn), .*);

  assign serial = cbc && !decrypt;
  assign block = ctr ? chain : serial ? s_axis_tdata ^ chain : s_axis_tdata;
  assign next_chain = writing && !busy ? {4{s_axi_wdata}} :
                      serial ? masked :
                      decrypt ? s_axis_tdata : swap_bytes(swap_bytes(chain) + 128'd1);
  assign advance = serial ? done : start && (cbc || ctr);

  always_ff @(posedge aclk) begin
    for (int i = 0; i < 16; i++) begin
      if (advance || (to_iv && write_address[1:0] == 2'(i / 4) && write_bytes[i%4])) begin
        chain[8*i+:8] <= next_chain[8*i+:8];
      end
    end
    if (!aresetn) chain <= '0;
  end

  // CTR's data, or the ciphertext before in CBC decryption, waits for the cipher's result.
  logic unmasked;
  logic [127:0] mask;
  assign unmasked = !ctr && !(cbc && decrypt);
  assign mask = decrypt ? chain : s_axis_tdata;

  if (UNROLLED) begin : many_in_flight
    logic [127:0] masks[2**SLOT_BITS];
    always_ff @(posedge aclk) if (start) masks[started[SLOT_BITS-1:0]] <= mask;
    assign masked = unmasked ? result : result ^ masks[finished[SLOT_BITS-1:0]];
  end else begin : one_in_flight
    logic [127:0] held;
    always_ff @(posedge aclk) begin
      if (unmasked) held <= '0;
      else if (start) held <= mask;
    end
    assign masked = MODES ? result ^ held : result;
  end

  // The queue

  logic [127:0] results[2**SLOT_BITS];
  logic [16:0] framing[2**SLOT_BITS];
  logic queue_full;

  assign queue_full = started == {!sent[SLOT_BITS], sent[SLOT_BITS-1:0]};
  assign busy = load || loading || started != finished;
  assign s_axis_tready = keyed && !load && !loading && !writing && ready && !queue_full &&
      !(serial && started != finished);
  assign start = s_axis_tvalid && s_axis_tready;

  assign m_axis_tvalid = sent != finished;
  assign m_axis_tdata = results[sent[SLOT_BITS-1:0]];
  assign {m_axis_tlast, m_axis_tkeep} = framing[sent[SLOT_BITS-1:0]];

  always_ff @(posedge aclk) begin
    if (start) begin
      framing[started[SLOT_BITS-1:0]] <= {s_axis_tlast, s_axis_tkeep};
      started <= started + 1'b1;
    end
    if (done) begin
      results[finished[SLOT_BITS-1:0]] <= masked;
      finished <= finished + 1'b1;
    end
    if (m_axis_tvalid && m_axis_tready) sent <= sent + 1'b1;
    if (!aresetn) {started, finished, sent} <= '0;
  end

`ifdef AES_CHECK_AXI
  axi_channel_rules #(145) input_rules (
      aclk, aresetn, s_axis_tvalid, s_axis_tready, {s_axis_tlast, s_axis_tkeep, s_axis_tdata}
  );
  axi_channel_rules #(145) output_rules (
      aclk, aresetn, m_axis_tvalid, m_axis_tready, {m_axis_tlast, m_axis_tkeep, m_axis_tdata}
  );
`endif
endmodule
