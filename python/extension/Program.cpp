//===- Program.cpp - A compiled function ----------------------------------===//

#include "Program.h"

#include "Exchange.h"
#include "Gil.h"
#include "Staging.h"

#include <algorithm>
#include <cstdlib>

using namespace superopt::python;

constexpr size_t workspaceAlignment = 256;

[[noreturn]] static void raiseCompileError(const std::string &message) {
  nb::object type =
      nb::module_::import_("superopt._errors").attr("CompileError");
  raise(type.ptr(), message);
}

Program::Program(const std::string &source,
                 const std::vector<std::string> &options) {
  // The C API would not see what follows a NUL.
  auto terminate = [](const std::string &text) {
    if (text.find('\0') != std::string::npos)
      raiseCompileError("the source or an option has a NUL character");
    return text.c_str();
  };
  const char *text = terminate(source);
  std::vector<const char *> words(options.size() + 1);
  std::ranges::transform(options, words.begin(), terminate);
  {
    WithoutGil release;
    program = superoptCompile(text, words.data());
  }
  if (!program)
    raiseCompileError(superoptGetLastError());

  signature = superoptGetSignature(program);
  for (int64_t i = 0; i < signature->numArguments; ++i)
    argumentElements.push_back(
        &Element::get(signature->arguments[i].elementType));
  for (int64_t i = 0; i < signature->numResults; ++i)
    resultElements.push_back(&Element::get(signature->results[i].elementType));
  numKernels = std::ranges::count(getText("schedules"), '\n');
  isGpu = getText("target").starts_with("sm_");
}

Program::~Program() {
  // Nothing tells us when the last graph that holds a kernel is destroyed.
  if (!mayBeInUse)
    superoptDestroyProgram(program);
}

std::string_view Program::getText(const char *name) const {
  const char *text;
  {
    WithoutGil release;
    text = superoptGetText(program, name);
  }
  if (!text)
    raise(PyExc_ValueError, superoptGetLastError());
  return text;
}

void Program::setElements(const std::vector<std::string> &arguments,
                          const std::vector<std::string> &results) {
  auto set = [](std::vector<const Element *> &elements,
                const std::vector<std::string> &names) {
    auto matches = [](const Element *element, const std::string &name) {
      return element->matches(Element::get(name));
    };
    if (!names.empty() && !std::ranges::equal(elements, names, matches))
      raise(PyExc_TypeError, "the dtypes are not those of the function");
    for (size_t i = 0; i < names.size(); ++i)
      elements[i] = &Element::get(names[i]);
  };
  set(argumentElements, arguments);
  set(resultElements, results);
}

void Program::load(const Operands &operands) {
  if (!isGpu && operands.getDevice() != host)
    raise(PyExc_ValueError,
          "an array is on a GPU, but the function's target is a CPU");
  if (functions)
    return;
  const SuperoptFunctions *loaded;
  {
    WithoutGil release;
    loaded = superoptLoad(program);
  }
  if (!loaded)
    raiseLastError();
  functions = loaded;
}

/// The arguments, and then the results.
static std::pmr::vector<SuperoptBuffer> getBuffers(const Operands &operands) {
  std::pmr::vector<SuperoptBuffer> buffers(operands.getArena());
  buffers.reserve(operands.arguments.size() + operands.results.size());
  for (const auto *arrays : {&operands.arguments, &operands.results})
    for (const Array &array : *arrays)
      buffers.push_back(
          {array.data, array.sizes.begin(), array.strides.begin()});
  return buffers;
}

static void checkStatus(SuperoptStatus status, const Operands &operands) {
  if (status == SUPEROPT_OK)
    return;
  if (status == SUPEROPT_LAYOUT_MISMATCH)
    raise(PyExc_ValueError, superoptExplainStatus(status));
  if (status != SUPEROPT_SHAPE_MISMATCH)
    raise(PyExc_RuntimeError, superoptExplainStatus(status));
  std::string message = "the function cannot take arguments of the shapes";
  for (const Array &argument : operands.arguments)
    message.append(" ").append(toString(argument.sizes));
  raise(PyExc_ValueError, message);
}

std::vector<int64_t> Program::getResultSizes(const Operands &operands) const {
  size_t count = 0;
  for (int64_t i = 0; i < signature->numResults; ++i)
    count += signature->results[i].rank;
  std::vector<int64_t> sizes(count);
  checkStatus(functions->shapes(getBuffers(operands).data(), sizes.data()),
              operands);
  return sizes;
}

static void *alignWorkspace(char *memory) {
  return memory + -reinterpret_cast<uintptr_t>(memory) % workspaceAlignment;
}

static SuperoptStatus runOnCpu(SuperoptEntryFn entry, SuperoptBuffer *arguments,
                               SuperoptBuffer *results, int64_t bytes) {
  SuperoptContext context{.pool = superoptGetSharedThreadPool()};
  if (!context.pool)
    raise(PyExc_ValueError, "SUPEROPT_NUM_THREADS must be from 1 to 1024");

  // A thread keeps a modest workspace, since new pages cost a fault each.
  constexpr int64_t maxKeptBytes = 64 << 20;
  thread_local std::unique_ptr<char[]> kept;
  thread_local int64_t keptBytes = 0;
  std::unique_ptr<char[]> large;
  if (bytes > maxKeptBytes) {
    large.reset(new char[bytes + workspaceAlignment]);
  } else if (bytes > keptBytes) {
    kept.reset(new char[bytes + workspaceAlignment]);
    keptBytes = bytes;
  }
  context.workspace = alignWorkspace(large ? large.get() : kept.get());
  context.workspaceBytes = bytes;

  WithoutGil release;
  return entry(&context, arguments, results);
}

SuperoptStatus Program::runOnGpu(const Operands &operands,
                                 std::span<SuperoptBuffer> buffers,
                                 int64_t workspaceBytes) {
  const Array *leader = operands.getLeader();
  const Framework *framework =
      operands.getDevice() == host ? nullptr : leader->framework;
  SuperoptContext context{.workspaceBytes = workspaceBytes};
  if (framework) {
    context.stream = framework->getStream(leader->device);
    mayBeInUse |= !framework->waits;
  }
  // The library's allocator knows about its streams and graphs.
  Array workspace;
  if (workspaceBytes && framework && framework->allocates) {
    int64_t bytes = workspaceBytes + workspaceAlignment;
    workspace = allocateArray(leader, Element::get("uint8"), Sizes(1, bytes));
    context.workspace = alignWorkspace(workspace.data);
  }

  WithoutGil release;
  Staging staging(context.stream);
  if (workspaceBytes && !context.workspace) {
    context.workspace = staging.allocate(workspaceBytes);
    if (!context.workspace)
      return SUPEROPT_DEVICE_ERROR;
  }
  SuperoptBuffer *buffer = buffers.data();
  for (const auto *arrays : {&operands.arguments, &operands.results}) {
    for (const Array &array : *arrays) {
      if (array.device == host && !array.isScalar)
        staging.add(array, *buffer);
      ++buffer;
    }
  }
  SuperoptStatus status = staging.upload();
  if (!status)
    status = functions->entry(&context, buffers.data(),
                              buffers.data() + operands.arguments.size());
  if (!status)
    status = staging.download();
  if (framework && !framework->waits && !staging.isUsed())
    return status;
  // What was enqueued before a failure still uses the memory.
  SuperoptStatus outcome = superoptSynchronizeStream(context.stream);
  return status ? status : outcome;
}

void Program::run(const Operands &operands) {
  std::pmr::vector<SuperoptBuffer> buffers = getBuffers(operands);
  int64_t workspaceBytes = functions->workspace(buffers.data());
  checkStatus(isGpu ? runOnGpu(operands, buffers, workspaceBytes)
                    : runOnCpu(functions->entry, buffers.data(),
                               buffers.data() + operands.arguments.size(),
                               workspaceBytes),
              operands);
}
