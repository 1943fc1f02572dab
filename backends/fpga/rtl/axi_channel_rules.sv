// The handshake rules of one AXI channel, for simulation. Define AES_CHECK_AXI to attach them.
module axi_channel_rules #(
    parameter int WIDTH = 1
) (
    input logic             aclk,
    input logic             aresetn,
    input logic             valid,
    input logic             ready,
    input logic [WIDTH-1:0] payload
);
  logic stalled = 1'b0, was_reset = 1'b0;
  logic [WIDTH-1:0] offered;

  always @(posedge aclk) begin
    if (was_reset && !aresetn) begin
      assert (valid === 1'b0) else $fatal(1, "%m: VALID is high during reset");
    end
    if (aresetn) begin
      assert (^{valid, ready} !== 1'bx) else $fatal(1, "%m: VALID or READY is unknown");
      assert (!valid || ^payload !== 1'bx) else $fatal(1, "%m: the payload is unknown");
      assert (!stalled || valid) else $fatal(1, "%m: VALID fell before READY");
      assert (!stalled || payload === offered) else $fatal(1, "%m: the payload changed in a stall");
    end
    stalled   <= aresetn && valid && !ready;
    was_reset <= !aresetn;
    offered   <= payload;
  end
endmodule
