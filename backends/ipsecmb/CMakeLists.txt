aesbench_library_backend(ipsecmb intel-ipsec-mb.h IPSec_MB "libipsec-mb-dev (x86-64 only)"
                         gcm.cpp jobs.cpp library.cpp)
