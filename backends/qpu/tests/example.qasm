# The calling convention at its simplest. It copies its input, so it fails verification:
#   aesbench --backend qpu:packed --set qpu.program=example.qasm --set qpu.qpus=1 --sizes 4K
  mov ra0, unif               # job
  mov rb0, unif               # jobs
  mov r1, unif                # iterations
  shl r0, elem_num, 2
  add r2, unif, r0            # input, a word for each lane
  mov r3, unif                # output
  mov rb1, unif               # stride
:iteration
  mov tmu0_s, r2
  add r2, r2, rb1; ldtmu0
  mov r0, mutex
  ldi vw_setup, 0x00001a00    # write VPM row 0
  mov vpm, r4
  ldi vw_setup, 0xc0000000    # no gap between rows
  ldi vw_setup, 0x80904000    # store one row
  mov vw_addr, r3
  sub.setf r1, r1, 1
  brr.anynz -, r:iteration
  add r3, r3, rb1
  mov -, vw_wait
  mov mutex, 0
  mov interrupt, 1            # with more jobs, only after all have reported
  nop; thrend
  nop
  nop
