// What aes_burst does with one beat. The parser names a step for each, and the other parts obey.
package aes_steps;
  localparam logic [3:0] ECB = 0;
  localparam logic [3:0] SEED = 1;  // takes the IV of CTR or of CBC decryption
  localparam logic [3:0] CTR = 2;
  localparam logic [3:0] CBC_DECRYPT = 3;
  localparam logic [3:0] CBC_LANE = 4;  // takes a stream's IV
  localparam logic [3:0] CBC_ENCRYPT = 5;
  localparam logic [3:0] XTS = 6;
  localparam logic [3:0] STEAL_WHOLE = 7;  // the last whole block, whose result is kept
  localparam logic [3:0] STEAL_MERGE = 8;  // the ragged end, filled up from that result
  localparam logic [3:0] STEAL_REST = 9;  // sends the start of that result
  localparam logic [3:0] GCM_START = 10;  // makes the hash key, and takes the first counter
  localparam logic [3:0] GCM_HASH = 11;  // additional data, or with `first` an IV
  localparam logic [3:0] GCM_IV_END = 12;  // its hash is kept
  localparam logic [3:0] GCM_RESEED = 13;  // takes that hash for the first counter
  localparam logic [3:0] GCM_TEXT = 14;
  localparam logic [3:0] GCM_TAG = 15;

  // Whether the step leaves a result in its lane.
  function automatic logic feeds_lane(input logic [3:0] step);
    feeds_lane = step == CBC_LANE || step == CBC_ENCRYPT || step == STEAL_WHOLE || step == GCM_IV_END;
  endfunction

  // Whether it must wait for the lane's last result.
  function automatic logic needs_lane(input logic [3:0] step);
    needs_lane = feeds_lane(step) || step == STEAL_MERGE || step == GCM_RESEED;
  endfunction
endpackage
