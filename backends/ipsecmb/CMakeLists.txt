aesbench_library_backend(ipsecmb intel-ipsec-mb.h IPSec_MB "libipsec-mb-dev (x86-64 only)"
                         aead_jobs.cpp cbc_hmac.cpp gcm.cpp jobs.cpp library.cpp)
if(TARGET aesbench_ipsecmb)
  aesbench_build_in_batches(aesbench_ipsecmb 6)
  aesbench_test(ipsecmb_test SOURCES ipsecmb_test.cpp LIBRARIES aesbench_ipsecmb)
endif()
