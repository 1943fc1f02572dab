// DPDK's functions. They are looked up when a device is first named, so aesbench starts without
// DPDK, and no package of ours depends on it.
#pragma once

// In 22.11, making a pool of sessions is still called experimental.
#define ALLOW_EXPERIMENTAL_API

// DPDK's other headers need this one first.
#include <rte_config.h>
// The others.
#include <rte_bus.h>
#include <rte_bus_vdev.h>
#include <rte_cryptodev.h>
#include <rte_dev.h>
#include <rte_version.h>

#include <string>

namespace aesbench::dpdk {

// Throws Unavailable if DPDK is not installed.
void* find_in_dpdk(const char* name);

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define AESBENCH_FROM_DPDK(name) \
  decltype(&rte_##name) name = reinterpret_cast<decltype(&rte_##name)>(find_in_dpdk("rte_" #name))
// NOLINTEND(bugprone-macro-parentheses)

struct Library {
  AESBENCH_FROM_DPDK(bus_find);
  AESBENCH_FROM_DPDK(bus_name);
  AESBENCH_FROM_DPDK(crypto_fp_ops);
  AESBENCH_FROM_DPDK(cryptodev_configure);
  AESBENCH_FROM_DPDK(cryptodev_driver_name_get);
  AESBENCH_FROM_DPDK(cryptodev_info_get);
  AESBENCH_FROM_DPDK(cryptodev_is_valid_dev);
  AESBENCH_FROM_DPDK(cryptodev_queue_pair_setup);
  AESBENCH_FROM_DPDK(cryptodev_socket_id);
  AESBENCH_FROM_DPDK(cryptodev_start);
  AESBENCH_FROM_DPDK(cryptodev_stop);
  AESBENCH_FROM_DPDK(cryptodev_sym_capability_check_aead);
  AESBENCH_FROM_DPDK(cryptodev_sym_capability_check_auth);
  AESBENCH_FROM_DPDK(cryptodev_sym_capability_check_cipher);
  AESBENCH_FROM_DPDK(cryptodev_sym_capability_get);
  AESBENCH_FROM_DPDK(cryptodev_sym_get_private_session_size);
  AESBENCH_FROM_DPDK(cryptodev_sym_session_create);
  AESBENCH_FROM_DPDK(cryptodev_sym_session_free);
  AESBENCH_FROM_DPDK(cryptodev_sym_session_pool_create);
  AESBENCH_FROM_DPDK(dev_probe);
  AESBENCH_FROM_DPDK(eal_init);
  AESBENCH_FROM_DPDK(mem_virt2iova);
  AESBENCH_FROM_DPDK(mempool_free);
  AESBENCH_FROM_DPDK(memzone_free);
  AESBENCH_FROM_DPDK(memzone_reserve_aligned);
  AESBENCH_FROM_DPDK(openlog_stream);
  AESBENCH_FROM_DPDK(pktmbuf_pool_create);
  AESBENCH_FROM_DPDK(vdev_init);
  AESBENCH_FROM_DPDK(version);
  // Only the headers for drivers declare it.
  void (*bus_unregister)(rte_bus*) =
      reinterpret_cast<void (*)(rte_bus*)>(find_in_dpdk("rte_bus_unregister"));
};

#undef AESBENCH_FROM_DPDK

// The first call loads DPDK and its drivers, and takes over its log. That touches no device.
const Library& rte();

// DPDK is given this for its files, so that it makes none. Its complaint is left out of the log.
inline constexpr const char* no_folder = "/dev/null";

// Our words, followed by the errors that DPDK has logged since the last call.
std::string with_dpdks_words(const std::string& ours);

// DPDK wants a name for each pool, zone and device.
std::string unique_name(const std::string& prefix);

}  // namespace aesbench::dpdk
