#include "inspector/arithmetic.hpp"

#include <QRegularExpression>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

namespace diorama::editor {
namespace {

constexpr int kDeepestSum = 64;

/// Reads and works out a sum in one pass. After a mistake it goes on with zeros.
class SumReader {
 public:
  SumReader(QString text, Rank rank, std::uint32_t seed) : rest_(std::move(text)), rank_(rank), seed_(seed) {}

  std::optional<double> read() {
    const double value = sum();
    return failed_ || !rest_.trimmed().isEmpty() ? std::nullopt : std::optional(value);
  }

 private:
  bool take(const QString& token) {
    rest_ = rest_.trimmed();
    if (failed_ || !rest_.startsWith(token)) return false;
    rest_.remove(0, token.size());
    return true;
  }
  void expect(const QString& token) { failed_ = !take(token); }

  double sum() {
    for (double value = product();;) {
      if (take("+")) {
        value += product();
      } else if (take("-")) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  double product() {
    for (double value = power();;) {
      if (take("*")) {
        value *= power();
      } else if (take("/")) {
        value /= power();
      } else {
        return value;
      }
    }
  }

  double power() {
    failed_ = failed_ || depth_ == kDeepestSum;
    ++depth_;
    double value = take("-") ? -power() : take("+") ? power() : term();
    if (take("^")) value = std::pow(value, power());
    --depth_;
    return value;
  }

  double term() {
    if (take("pi")) return std::numbers::pi;
    if (take("sqrt")) return std::sqrt(bracketed());
    if (take("random")) return std::round(between(draw()) * 1000) / 1000;
    if (take("spread"))
      return between(rank_.count > 1 ? static_cast<double>(rank_.index) / static_cast<double>(rank_.count - 1)
                                     : 0);
    static const QRegularExpression kNumber(R"(^([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?)");
    const QString digits = kNumber.match(rest_).captured();
    if (digits.isEmpty()) return bracketed();
    rest_.remove(0, digits.size());
    bool fits = false;
    const double number = digits.toDouble(&fits);
    failed_ = failed_ || !fits;
    return number;
  }

  double bracketed() {
    expect("(");
    if (failed_) return 0;
    const double value = sum();
    expect(")");
    return value;
  }

  /// Reads "(from, to)".
  double between(double fraction) {
    expect("(");
    if (failed_) return 0;
    const double from = sum();
    expect(",");
    const double to = sum();
    expect(")");
    return std::lerp(from, to, fraction);
  }

  double draw() {
    std::seed_seq mixer{seed_, static_cast<std::uint32_t>(rank_.index), draws_++};
    std::uint32_t bits = 0;
    mixer.generate(&bits, &bits + 1);
    return std::ldexp(bits, -32);
  }

  QString rest_;
  Rank rank_;
  std::uint32_t seed_;
  std::uint32_t draws_ = 0;
  int depth_ = 0;
  bool failed_ = false;
};

}  // namespace

bool isRelativeSum(const QString& text) {
  return text.size() > 1 && text[1] == '=' && QString("+-*/").contains(text[0]);
}

std::optional<double> evaluateSum(const QString& text, double own, Rank rank, std::uint32_t seed) {
  QString sum = text.toLower();
  // Outside a call of two arguments, a comma is a decimal point.
  if (!sum.contains("random") && !sum.contains("spread")) sum.replace(',', '.');
  const bool relative = isRelativeSum(sum);
  const std::optional<double> value = SumReader(sum.mid(relative ? 2 : 0), rank, seed).read();
  if (!value || !relative) return value;
  if (sum[0] == '+' || sum[0] == '-') return sum[0] == '+' ? own + *value : own - *value;
  return sum[0] == '*' ? own * *value : own / *value;
}

}  // namespace diorama::editor
