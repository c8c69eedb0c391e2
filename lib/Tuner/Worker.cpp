//===- Worker.cpp - A process that runs candidates ------------------------===//

#include "Worker.h"

#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
namespace json = llvm::json;

/// The interpreter is asked only if the arrays are no larger.
constexpr int64_t maxInterpretedBytes = 32 << 20;

/// Starts this executable again, with `socket` as its channel and with nothing
/// to read or print. Returns an error number.
static int spawn(ArrayRef<std::string> arguments, int socket, pid_t &process) {
  SmallVector<char *> words;
  for (const std::string &argument : arguments)
    words.push_back(const_cast<char *>(argument.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, Channel::workerDescriptor);
  for (int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR,
                                     0);
  // In a group of its own, Ctrl-C does not look like a candidate's crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  int error = posix_spawn(&process, "/proc/self/exe", &actions, &attributes,
                          words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

Error Worker::start() {
  if (channel)
    return Error::success();
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return createStringError("cannot start a worker: " + llvm::sys::StrError());
  int error = spawn(options.workerArguments, ends[1], process);
  close(ends[1]);
  if (error) {
    close(ends[0]);
    return createStringError("cannot start a worker: " +
                             llvm::sys::StrError(error));
  }
  channel.emplace(ends[0]);
  channel->send(json::Object{{"source", source}});
  // The source may be slow, and a user can interrupt it.
  std::optional<json::Object> reply = channel->receive();
  if (!reply)
    return createStringError("the function as it was written " + stop());
  if (std::optional<StringRef> message = reply->getString("message"))
    return createStringError(*message);
  description = {reply->getString("shapes").value_or("").str(),
                 reply->getString("device").value_or("").str(),
                 reply->getInteger("bytes").value_or(0)};
  return Error::success();
}

std::string Worker::stop() {
  if (!channel)
    return {};
  // This does not change the status of a process that has begun to end.
  kill(process, SIGKILL);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, process, &status, 0);
  channel.reset();
  if (WIFSIGNALED(status))
    return "ended by the signal '" + std::string(strsignal(WTERMSIG(status))) +
           "'";
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

void Worker::ask(Trial &trial, json::Object request) {
  auto deadline =
      Channel::Clock::now() + std::chrono::seconds(options.timeoutSeconds);
  channel->send(std::move(request));
  std::optional<json::Object> reply = channel->receive(deadline);
  trial.microseconds = 0;
  if (!reply) {
    bool isLate = Channel::Clock::now() >= deadline;
    std::string end = stop();
    trial.status = isLate ? "hung" : "crashed";
    trial.message =
        isLate ? "no answer in " + std::to_string(options.timeoutSeconds) + " s"
               : "its worker " + end;
    return;
  }
  trial.status = reply->getString("status").value_or("failed");
  trial.message = reply->getString("message").value_or("");
  trial.microseconds = reply->getNumber("microseconds").value_or(0);
}

void Worker::stopIfSpoiled(const Trial &trial) {
  if (!trial.isOk() && trial.status != "failed")
    stop();
}

Error Worker::load(Trial &trial, StringRef path, bool isFinalist) {
  if (Error error = start())
    return error;
  ask(trial, json::Object{{"load", path}, {"plan", trial.plan.print()}});
  if (mayInterpret && description.bytes <= maxInterpretedBytes &&
      (trial.isOk() ? isFinalist : trial.status == "wrong")) {
    ask(trial, json::Object{{"interpret", true}});
    // That is not the candidate's fault.
    if (!channel) {
      mayInterpret = false;
      return load(trial, path, isFinalist);
    }
  }
  stopIfSpoiled(trial);
  return Error::success();
}

void Worker::time(Trial &trial, double seconds) {
  if (!trial.isOk())
    return;
  ask(trial, json::Object{{"time", seconds}});
  stopIfSpoiled(trial);
}
