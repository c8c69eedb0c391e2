//===- Channel.cpp - Messages between the tuner and a worker --------------===//

#include "Channel.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace mlir::superopt;
namespace json = llvm::json;

Channel::~Channel() { close(descriptor); }

void Channel::send(json::Object message) const {
  std::string line = llvm::formatv("{0}\n", json::Value(std::move(message)));
  for (llvm::StringRef rest = line; !rest.empty();) {
    ssize_t sent = llvm::sys::RetryAfterSignal(
        -1, ::send, descriptor, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent <= 0)
      return;
    rest = rest.drop_front(sent);
  }
}

std::optional<json::Object> Channel::receive(Clock::time_point deadline) {
  using std::chrono::milliseconds;
  while (buffer.find('\n') == std::string::npos) {
    auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
    pollfd request{descriptor, POLLIN, 0};
    if (poll(&request, 1, int(std::clamp<int64_t>(left.count(), 0, 1000))) <=
        0) {
      if (Clock::now() >= deadline)
        return std::nullopt;
      continue;
    }
    char bytes[4096];
    ssize_t count = llvm::sys::RetryAfterSignal(-1, read, descriptor, &bytes[0],
                                                sizeof bytes);
    if (count <= 0)
      return std::nullopt;
    buffer.append(bytes, count);
  }
  size_t end = buffer.find('\n');
  auto value = llvm::expectedToOptional(json::parse(buffer.substr(0, end)));
  buffer.erase(0, end + 1);
  if (!value || !value->getAsObject())
    return std::nullopt;
  return std::move(*value->getAsObject());
}
