//===- CostOverrides.cpp - The costs in a user's file ---------------------===//

#include "CostOverrides.h"
#include "superopt/Support/TextFile.h"
#include "superopt/Target/Target.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::superopt;

constexpr StringLiteral formatName = "superopt-costs", formatVersion = "1";

/// Null unless `word` is an integer, index or float type.
static Type parseElementType(StringRef word, MLIRContext *context) {
  if (!llvm::all_of(word, llvm::isAlnum))
    return {};
  ScopedDiagnosticHandler silence(context,
                                  [](Diagnostic &) { return success(); });
  Type type = parseType(word, context);
  return type && type.isIntOrIndexOrFloat() ? type : Type();
}

LogicalResult CostOverrides::addLine(ArrayRef<StringRef> words,
                                     MLIRContext *context,
                                     EmitError emitError) {
  StringRef name = words.front();
  auto [dialect, mnemonic] = name.split('.');
  auto isNameCharacter = [](char c) {
    return llvm::isAlnum(c) || StringRef("._$").contains(c);
  };
  if (!lookupInstruction(name) &&
      (dialect.empty() || mnemonic.empty() || !llvm::isAlpha(name.front()) ||
       !llvm::all_of(name, isNameCharacter)))
    return emitError(name) << "expected an op's name, such as 'arith.muli'";
  if (context->getLoadedDialect(dialect) &&
      !RegisteredOperationName::lookup(name, context))
    return emitError(name) << "there is no op '" << name << "'";
  if (words.size() == 1)
    return emitError(name.take_back(0)) << "expected a cost";
  if (words.size() > 3)
    return emitError(words[3]) << "expected the end of the line";

  Type type;
  if (words.size() == 3 && !(type = parseElementType(words[1], context)))
    return emitError(words[1]) << "expected an element type, such as 'f32'";
  double cost = 0;
  if (words.back().getAsDouble(cost) || !(cost >= 0) || cost > maxCost)
    return emitError(words.back()) << "expected a cost from 0 to 1e9";
  if (!costs[name].try_emplace(type, cost).second)
    return emitError(name) << "an earlier line has given this cost";
  return success();
}

std::unique_ptr<CostOverrides> CostOverrides::load(StringRef path,
                                                   MLIRContext *context) {
  auto buffer = readTextFile(path);
  if (!buffer) {
    mlir::emitError(UnknownLoc::get(context))
        << "cannot read the costs file '" << path
        << "': " << toString(buffer.takeError());
    return nullptr;
  }
  StringRef text = (*buffer)->getBuffer();
  auto emitError = [&](StringRef word) {
    StringRef before = text.take_front(word.data() - text.data());
    return mlir::emitError(
        FileLineColLoc::get(context, path, before.count('\n') + 1,
                            before.size() - before.rfind('\n')));
  };

  StringRef body = text;
  body.consume_front("\xEF\xBB\xBF");
  std::unique_ptr<CostOverrides> overrides;
  StringRef header = body;
  for (StringRef line : llvm::split(body, '\n')) {
    SmallVector<StringRef> words;
    llvm::SplitString(line.split('#').first, words);
    if (words.empty())
      continue;
    if (overrides) {
      if (failed(overrides->addLine(words, context, emitError)))
        return nullptr;
    } else if (words == SmallVector<StringRef>{formatName, formatVersion}) {
      overrides = std::make_unique<CostOverrides>();
    } else {
      header = words.front();
      break;
    }
  }
  if (!overrides)
    emitError(header) << "expected '" << formatName << " " << formatVersion
                      << "', the only version of the format";
  return overrides;
}

std::optional<double> CostOverrides::lookup(StringRef name,
                                            Type elementType) const {
  if (auto op = costs.find(name); op != costs.end())
    for (Type type : {elementType, Type()})
      if (auto entry = op->second.find(type); entry != op->second.end())
        return entry->second;
  return std::nullopt;
}
