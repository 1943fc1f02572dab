#!/bin/sh
# The test machine's first process. It runs each line that comes in on the second serial port, and
# answers with one line: the exit status, and then stdout and stderr in Base64.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
modprobe -a virtio_pci virtio_crypto aesni-intel
# Newer kernels test a new driver in the background, and list it as a larva meanwhile.
while grep -q larval /proc/crypto; do sleep 1; done
cd /tmp || exit
exec </dev/ttyS1 >/dev/ttyS1
stty raw -echo
echo ready
while read -r command; do
  # A process that is stuck in a driver keeps its files, so each command gets new ones.
  rm -f /out /err
  sh -c "$command" </dev/null >/out 2>/err
  echo "$?,$(base64 -w 0 /out),$(base64 -w 0 /err)"
done
