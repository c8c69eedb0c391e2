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

/// With larger arrays the interpreter is asked only about a mismatch, and by
/// one worker at a time.
constexpr int64_t maxSmallBytes = 32 << 20;

static std::string describeEnd(int status) {
  if (WIFSIGNALED(status))
    return "ended by the signal '" + std::string(strsignal(WTERMSIG(status))) +
           "'";
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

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
  int error = spawn(assignment.options.workerArguments, ends[1], process);
  close(ends[1]);
  if (error) {
    close(ends[0]);
    return createStringError("cannot start a worker: " +
                             llvm::sys::StrError(error));
  }
  channel.emplace(ends[0]);
  channel->send(assignment.files);
  // The source may be slow, and a user can interrupt it.
  std::optional<json::Object> reply = channel->receive();
  if (!reply)
    return createStringError("the function as it was written " +
                             describeEnd(stop()));
  if (std::optional<StringRef> message = reply->getString("message"))
    return createStringError(*message);
  description = {reply->getString("shapes").value_or("").str(),
                 reply->getString("device").value_or("").str(),
                 reply->getInteger("bytes").value_or(0)};
  return Error::success();
}

int Worker::stop() {
  if (!channel)
    return 0;
  // This does not change the status of a process that has begun to end.
  kill(process, SIGKILL);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, process, &status, 0);
  channel.reset();
  finalists.clear();
  return status;
}

void Worker::ask(Trial &trial, json::Object request) {
  unsigned seconds = assignment.options.timeoutSeconds;
  auto deadline = Channel::Clock::now() + std::chrono::seconds(seconds);
  channel->send(std::move(request));
  std::optional<json::Object> reply = channel->receive(deadline);
  trial.microseconds = 0;
  if (reply) {
    trial.status = reply->getString("status").value_or("failed");
    trial.message = reply->getString("message").value_or("");
    trial.microseconds = reply->getNumber("microseconds").value_or(0);
  } else if (Channel::Clock::now() >= deadline) {
    stop();
    trial.status = "hung";
    trial.message = "no answer in " + std::to_string(seconds) + " s";
  } else {
    // That signal comes from outside, as when the machine is out of memory.
    int status = stop();
    bool isKilled = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    trial.status = isKilled ? "undecided" : "crashed";
    trial.message = "its worker " + describeEnd(status);
  }
}

void Worker::stopIfSpoiled(const Trial &trial) {
  if (!trial.isOk() && trial.status != "failed")
    stop();
}

bool Worker::interpret(Trial &trial) {
  std::unique_lock turn(assignment.largeTurn, std::defer_lock);
  if (description.bytes > maxSmallBytes)
    turn.lock();
  if (!assignment.mayInterpret)
    return false;
  Trial judged = trial;
  ask(judged, json::Object{{"interpret", true}});
  if (!channel)
    return assignment.mayInterpret = false;
  trial = std::move(judged);
  return true;
}

Error Worker::load(Trial &trial, StringRef path, bool isFinalist) {
  if (Error error = start())
    return error;
  std::string plan = trial.plan.print();
  ask(trial,
      json::Object{{"load", path}, {"plan", plan}, {"keep", isFinalist}});
  // The source may be the one that is inaccurate.
  if (trial.status == "wrong") {
    if (!interpret(trial)) {
      trial.status = "undecided";
      trial.message += ", and the interpreter did not finish";
    }
  } else if (trial.isOk() && isFinalist && description.bytes <= maxSmallBytes &&
             !interpret(trial) && !channel) {
    return load(trial, path, isFinalist);
  }
  if (trial.isOk() && isFinalist)
    finalists.insert(plan);
  stopIfSpoiled(trial);
  return Error::success();
}

void Worker::time(Trial &trial, double seconds,
                  std::optional<double> patience) {
  if (!trial.isOk())
    return;
  ask(trial, json::Object{{"time", seconds},
                          {"patience", patience},
                          {"plan", trial.plan.print()}});
  stopIfSpoiled(trial);
}
