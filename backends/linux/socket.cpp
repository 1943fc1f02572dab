#include "linux/socket.hpp"

#include <linux/if_alg.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <system_error>

namespace aesbench::linux {
namespace {

template <typename Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// A key takes a descriptor, and the usual soft limit is only 1,024.
template <typename Open>
int open_descriptor(Open open) {
  const int descriptor = open();
  if (descriptor >= 0 || errno != EMFILE) return checked(descriptor);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return checked(open());
}

// The messages that go beside the bytes of a sendmsg().
class Controls {
 public:
  explicit Controls(const Operation& operation) {
    add(ALG_SET_OP, operation.direction == Direction::encrypt ? ALG_OP_ENCRYPT : ALG_OP_DECRYPT);
    if (!operation.iv.empty()) add(ALG_SET_IV, operation.iv.size(), operation.iv);
    if (operation.additional_bytes > 0) add(ALG_SET_AEAD_ASSOCLEN, operation.additional_bytes);
  }

  void* data() { return bytes_.data(); }
  std::size_t size() const { return size_; }

 private:
  void add(int type, std::uint32_t number, Bytes more = {}) {
    auto* header = reinterpret_cast<cmsghdr*>(&bytes_[size_]);
    header->cmsg_level = SOL_ALG;
    header->cmsg_type = type;
    header->cmsg_len = CMSG_LEN(sizeof number + more.size());
    std::memcpy(CMSG_DATA(header), &number, sizeof number);
    std::ranges::copy(more, CMSG_DATA(header) + sizeof number);
    size_ += CMSG_SPACE(sizeof number + more.size());
  }

  static constexpr std::size_t longest_iv_bytes = 32;
  alignas(cmsghdr) std::array<std::uint8_t, 3 * CMSG_SPACE(4) + longest_iv_bytes> bytes_{};
  std::size_t size_ = 0;
};

void require_all(ssize_t moved, std::size_t bytes) {
  if (std::cmp_not_equal(checked(moved), bytes)) {
    throw std::system_error(std::make_error_code(std::errc::message_size));
  }
}

}  // namespace

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

Socket Socket::unbound() {
  return Socket(open_descriptor([] { return socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0); }));
}

Socket Socket::bound_to(const Address& address) {
  Socket bound = unbound();
  // A template's name may outgrow the structure's 64 bytes, which Linux allows.
  struct {
    sockaddr_alg start;
    std::array<char, 64> rest_of_name;
  } name{};
  name.start.salg_family = AF_ALG;
  constexpr std::size_t name_at = offsetof(sockaddr_alg, salg_name);
  char* const bytes = reinterpret_cast<char*>(&name);
  address.type.copy(bytes + offsetof(sockaddr_alg, salg_type), sizeof name.start.salg_type - 1);
  const std::size_t length = address.name.copy(bytes + name_at, sizeof name - name_at - 1);
  checked(bind(bound.descriptor_, reinterpret_cast<sockaddr*>(&name),
               std::max(sizeof name.start, name_at + length + 1)));
  return bound;
}

void Socket::set_key(Bytes key) const {
  checked(setsockopt(descriptor_, SOL_ALG, ALG_SET_KEY, key.data(), key.size()));
}

void Socket::set_tag_bytes(std::size_t bytes) const {
  checked(setsockopt(descriptor_, SOL_ALG, ALG_SET_AEAD_AUTHSIZE, nullptr, bytes));
}

Socket Socket::accept() const {
  return Socket(
      open_descriptor([&] { return accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC); }));
}

std::size_t Socket::enlarge_buffers() const {
  int smallest = INT_MAX;
  for (const int buffer : {SO_SNDBUF, SO_RCVBUF}) {
    int bytes = INT_MAX / 2;
    socklen_t length = sizeof bytes;
    checked(setsockopt(descriptor_, SOL_SOCKET, buffer, &bytes, length));
    checked(getsockopt(descriptor_, SOL_SOCKET, buffer, &bytes, &length));
    smallest = std::min(smallest, bytes);
  }
  // The kernel counts in whole pages, and goes on only while a whole one is free.
  const long page_bytes = sysconf(_SC_PAGESIZE);
  return std::max(smallest / page_bytes - 1, 1L) * page_bytes;
}

bool Socket::run(const Operation& operation, std::initializer_list<Bytes> input,
                 std::span<std::uint8_t> output) const {
  std::array<iovec, 4> parts{};
  Controls controls(operation);
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_control = controls.data();
  message.msg_controllen = controls.size();
  std::size_t input_bytes = 0;
  for (const Bytes part : input) {
    parts.at(message.msg_iovlen++) = {const_cast<std::uint8_t*>(part.data()), part.size()};
    input_bytes += part.size();
  }
  require_all(sendmsg(descriptor_, &message, MSG_DONTWAIT), input_bytes);

  // A read of nothing would return at once, without a look at the tag.
  std::uint8_t spare = 0;
  const std::span room = output.empty() ? std::span(&spare, 1) : output;
  const ssize_t received = recv(descriptor_, room.data(), room.size(), MSG_DONTWAIT);
  if (received < 0 && errno == EBADMSG) return false;
  require_all(received, output.size());
  return true;
}

std::string kernel_release() {
  utsname system{};
  uname(&system);
  return system.release;
}

}  // namespace aesbench::linux
