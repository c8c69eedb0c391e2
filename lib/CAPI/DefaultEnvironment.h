//===- DefaultEnvironment.h - Compiling alike in any process --------------===//

#ifndef SUPEROPT_LIB_CAPI_DEFAULTENVIRONMENT_H
#define SUPEROPT_LIB_CAPI_DEFAULTENVIRONMENT_H

#include <cfenv>
#include <clocale>

namespace mlir::superopt {

/// In this scope the thread has the C locale and IEEE arithmetic. Its caller
/// may have a decimal comma, which LLVM would write into JSON, or may flush
/// subnormals or round another way, which would mislead validation.
class DefaultEnvironment {
public:
  DefaultEnvironment() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    locale = uselocale(plain);
    std::fegetenv(&arithmetic);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultEnvironment(const DefaultEnvironment &) = delete;
  ~DefaultEnvironment() {
    std::fesetenv(&arithmetic);
    uselocale(locale);
  }

private:
  locale_t locale;
  std::fenv_t arithmetic;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CAPI_DEFAULTENVIRONMENT_H
