// aes_burst in a shell that saves a DMA engine's descriptors, and the host's copies.
// backends/fpga/burst-ports.md has the format.
//
//   commands -> aes_burst -> results
module aes_batch #(
    parameter bit GCM = 1,
    parameter bit XTS = 1,
    parameter bit BASIC = 1,
    parameter bit LONG_KEYS = 1,
    parameter bit INVERSE = 1,
    parameter int SLOT_BITS = 8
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

    output logic refused
);
  logic clock, reset;
  assign clock = aclk;
  assign reset = !aresetn;

  logic [127:0] command_data, result_data;
  logic [15:0] command_keep, result_keep;
  logic command_last, command_valid, command_ready, result_last, result_valid, result_ready;
  logic [12:0] note;
  logic room_for_note, push_note;

  aes_batch_commands #(BASIC) commands (.*);

  aes_burst #(GCM, XTS, BASIC, LONG_KEYS, INVERSE, SLOT_BITS) core (
      .s_axis_tdata(command_data), .s_axis_tkeep(command_keep), .s_axis_tlast(command_last),
      .s_axis_tvalid(command_valid), .s_axis_tready(command_ready),
      .m_axis_tdata(result_data), .m_axis_tkeep(result_keep), .m_axis_tlast(result_last),
      .m_axis_tvalid(result_valid), .m_axis_tready(result_ready), .*
  );

  aes_batch_results #(BASIC) results (.*);

`ifdef AES_CHECK_AXI
  axi_channel_rules #(145) input_rules (
      aclk, aresetn, s_axis_tvalid, s_axis_tready, {s_axis_tlast, s_axis_tkeep, s_axis_tdata}
  );
  axi_channel_rules #(145) output_rules (
      aclk, aresetn, m_axis_tvalid, m_axis_tready, {m_axis_tlast, m_axis_tkeep, m_axis_tdata}
  );
`endif
endmodule
