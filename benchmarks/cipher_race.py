"""Races `native` against the best current library in CCM and GCM-SIV."""

import argparse

from current_peers import CURRENT_GCRYPT, CURRENT_OPENSSL, enter_folder
from packet_race import FOR_SINGLES, FOR_WORKLOADS, race

CIPHERS = "aes-128-ccm,aes-256-ccm,aes-128-gcm-siv,aes-256-gcm-siv"
# On short messages in GCM-SIV, Debian 12's libgcrypt is faster than the current one.
BOTH_GCRYPTS = f"{CURRENT_GCRYPT},/usr/lib/x86_64-linux-gnu/libgcrypt.so"
WORK = (f"--workload esp-imix --keys 1,1024 {FOR_WORKLOADS}", f"--sizes 16K {FOR_SINGLES}")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=enter_folder, help="the folder that benchmarks/peers made")
    parser.parse_args()
    field = (
        "--backend native,openssl,gcrypt,ipsecmb,nettle,mbedtls --set ipsecmb.isa=auto,sse "
        f"{CURRENT_OPENSSL} {BOTH_GCRYPTS}"
    )
    for work in WORK:
        for point in race(f"{field} --cipher {CIPHERS} {work}"):
            print(point)
