// The report's system: AES-128 encryption cores, each behind 64 bytes of AXI4-Lite registers.
// backends/fpga/ports.md has the register map.
module aes_lite #(
    parameter int CORES = 8  // 1 to 8
) (
    input logic aclk,
    input logic aresetn,

    input  logic [ 8:0] s_axi_awaddr,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [ 8:0] s_axi_araddr,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready
);
  localparam logic [3:0] CONTROL = 0, STATUS = 1;
  localparam logic [1:0] KEY = 1, IN = 2, OUT = 3;  // groups of four words

  /* verilator lint_off UNUSED */
  logic writing;
  /* verilator lint_on UNUSED */
  logic write_refused;
  logic [6:0] write_address, read_address;
  logic [3:0] write_bytes;
  logic [31:0] read_data;
  logic [7:0] refusals;
  logic [8*32-1:0] answers;

  axi_lite_port #(.ADDRESS_BITS(9)) registers (.*);

  assign write_refused = refusals[write_address[6:4]];
  assign read_data = answers[32*read_address[6:4]+:32];

  for (genvar core = 0; core < 8; core++) begin : cores
    if (core < CORES) begin : present
      logic [127:0] key, block, result, out;
      logic [7:0] cycles;
      logic load, loading, keyed, start, ready, done, finished, busy, bad_command;

      aes_engine #(.UNROLLED(0), .FULL(0)) engine (
          .clock(aclk), .reset(!aresetn), .key({128'b0, key}), .key_size(2'd0), .decrypt(1'b0), .*
      );

      assign busy = load || loading || start || !ready;
      assign bad_command = s_axi_wstrb[0] && s_axi_wdata[0] && (s_axi_wdata[1] || !keyed);
      assign refusals[core] = busy || (write_address[3:0] == CONTROL ? bad_command :
                                       write_address[3:2] != KEY && write_address[3:2] != IN);
      assign answers[32*core+:32] =
          read_address[3:2] == OUT ? out[32*read_address[1:0]+:32] :
          read_address[3:0] == STATUS ? {16'b0, cycles, 5'b0, finished, busy, keyed && !busy} : '0;

      always_ff @(posedge aclk) begin
        {load, start} <= 2'b0;
        if (start || !ready) cycles <= cycles + 1'b1;
        if (done) {finished, out} <= {1'b1, result};
        if (write_address[6:4] == core && write_bytes != 0) begin
          if (write_address[3:0] == CONTROL && write_bytes[0]) begin
            {load, start} <= s_axi_wdata[1:0];
            if (s_axi_wdata[1]) keyed <= 1'b1;
            if (s_axi_wdata[0]) {finished, cycles} <= {1'b0, 8'd1};
          end
          if (write_address[3:2] == KEY) keyed <= 1'b0;
          for (int i = 0; i < 16; i++) begin
            if (write_address[1:0] == 2'(i / 4) && write_bytes[i%4]) begin
              if (write_address[3:2] == KEY) key[8*i+:8] <= s_axi_wdata[8*(i%4)+:8];
              if (write_address[3:2] == IN) block[8*i+:8] <= s_axi_wdata[8*(i%4)+:8];
            end
          end
        end
        if (!aresetn) {key, block, out, cycles, load, keyed, start, finished} <= '0;
      end
    end else begin : absent
      assign refusals[core] = 1'b1;
      assign answers[32*core+:32] = '0;
    end
  end
endmodule
