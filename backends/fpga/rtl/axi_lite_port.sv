// An AXI4-Lite slave, reduced to one-cycle register accesses. No output depends on an input
// combinationally. Addresses on the register side count 32-bit words.
module axi_lite_port #(
    parameter int ADDRESS_BITS = 6
) (
    input logic aclk,
    input logic aresetn,

    /* verilator lint_off UNUSED */  // the byte within a word
    input  logic [ADDRESS_BITS-1:0] s_axi_awaddr,
    input  logic [ADDRESS_BITS-1:0] s_axi_araddr,
    /* verilator lint_on UNUSED */
    input  logic                    s_axi_awvalid,
    output logic                    s_axi_awready,
    input  logic [             3:0] s_axi_wstrb,
    input  logic                    s_axi_wvalid,
    output logic                    s_axi_wready,
    output logic [             1:0] s_axi_bresp,
    output logic                    s_axi_bvalid,
    input  logic                    s_axi_bready,
    input  logic                    s_axi_arvalid,
    output logic                    s_axi_arready,
    output logic [            31:0] s_axi_rdata,
    output logic [             1:0] s_axi_rresp,
    output logic                    s_axi_rvalid,
    input  logic                    s_axi_rready,

    output logic                    writing,        // a write is taken or refused in this cycle
    output logic [ADDRESS_BITS-3:0] write_address,
    input  logic                    write_refused,
    output logic [             3:0] write_bytes,    // the bytes of WDATA to store in this cycle
    output logic [ADDRESS_BITS-3:0] read_address,
    input  logic [            31:0] read_data
);
  localparam logic [1:0] OKAY = 2'b00, SLVERR = 2'b10;

  assign s_axi_awready = writing;
  assign s_axi_wready = writing;
  assign write_bytes = writing && !write_refused ? s_axi_wstrb : 4'b0;

  always_ff @(posedge aclk) begin
    writing <= s_axi_awvalid && s_axi_wvalid && !writing && !s_axi_bvalid;
    if (s_axi_awvalid) write_address <= s_axi_awaddr[ADDRESS_BITS-1:2];
    if (s_axi_bready) s_axi_bvalid <= 1'b0;
    if (writing) begin
      s_axi_bvalid <= 1'b1;
      s_axi_bresp  <= write_refused ? SLVERR : OKAY;
    end
    if (!aresetn) begin
      writing <= 1'b0;
      write_address <= '0;
      s_axi_bvalid <= 1'b0;
    end
  end

  assign read_address  = s_axi_araddr[ADDRESS_BITS-1:2];
  assign s_axi_arready = !s_axi_rvalid;
  assign s_axi_rresp   = OKAY;

  always_ff @(posedge aclk) begin
    if (s_axi_rready) s_axi_rvalid <= 1'b0;
    if (s_axi_arvalid && s_axi_arready) begin
      s_axi_rvalid <= 1'b1;
      s_axi_rdata  <= read_data;
    end
    if (!aresetn) s_axi_rvalid <= 1'b0;
  end

`ifdef AES_CHECK_AXI
  axi_channel_rules #(ADDRESS_BITS) aw_rules (aclk, aresetn, s_axi_awvalid, writing, s_axi_awaddr);
  axi_channel_rules #(4) w_rules (aclk, aresetn, s_axi_wvalid, writing, s_axi_wstrb);
  axi_channel_rules #(2) b_rules (aclk, aresetn, s_axi_bvalid, s_axi_bready, s_axi_bresp);
  axi_channel_rules #(32) r_rules (aclk, aresetn, s_axi_rvalid, s_axi_rready, s_axi_rdata);
  axi_channel_rules #(ADDRESS_BITS) ar_rules (
      aclk, aresetn, s_axi_arvalid, s_axi_arready, s_axi_araddr
  );
`endif
endmodule
