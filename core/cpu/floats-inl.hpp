// A vector of floats with the operations of core/base/scalar.hpp, so that shared mathematics compiles for it as it is.
// Highway compiles the including file once for each instruction set, hence the toggling guard.
#if defined(TESSERA_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_FLOATS_INL
#undef TESSERA_FLOATS_INL
#else
#define TESSERA_FLOATS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tessera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, 16>;
using Lanes = hn::Mask<FloatTag>;
constexpr int lane_count = hn::MaxLanes(FloatTag());

struct Floats {
  hn::Vec<FloatTag> raw;

  Floats() = default;
  // Implicit, so that formulas mix vectors and numbers.
  HWY_INLINE Floats(hn::Vec<FloatTag> vector) : raw(vector) {}
  HWY_INLINE Floats(float value) : raw(hn::Set(FloatTag(), value)) {}
};

HWY_INLINE Floats load(const float* from) { return hn::LoadU(FloatTag(), from); }
HWY_INLINE void store(Floats value, float* to) { hn::StoreU(value.raw, FloatTag(), to); }
HWY_INLINE Floats count_from(int first) { return hn::Iota(FloatTag(), static_cast<float>(first)); }
HWY_INLINE float sum_of(Floats value) { return hn::ReduceSum(FloatTag(), value.raw); }
HWY_INLINE bool none(Lanes lanes) { return hn::AllFalse(FloatTag(), lanes); }

HWY_INLINE Floats operator+(Floats a, Floats b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Floats operator-(Floats a, Floats b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Floats operator*(Floats a, Floats b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Lanes operator<(Floats a, Floats b) { return hn::Lt(a.raw, b.raw); }
HWY_INLINE Lanes operator<=(Floats a, Floats b) { return hn::Le(a.raw, b.raw); }

HWY_INLINE Lanes has_value(Floats value) { return hn::Eq(value.raw, value.raw); }
HWY_INLINE Floats choose(Lanes condition, Floats yes, Floats no) { return hn::IfThenElse(condition, yes.raw, no.raw); }
HWY_INLINE Floats smaller(Floats a, Floats b) { return choose(b < a, b, a); }
HWY_INLINE Floats larger(Floats a, Floats b) { return choose(a < b, b, a); }
HWY_INLINE Floats square_root(Floats value) { return hn::Sqrt(value.raw); }
HWY_INLINE Floats reciprocal(Floats value) { return hn::Div(Floats(1.0F).raw, value.raw); }
HWY_INLINE Floats exponential(Floats value) { return hn::Exp(FloatTag(), value.raw); }
HWY_INLINE Floats logarithm(Floats value) { return hn::Log(FloatTag(), value.raw); }
HWY_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return hn::MulAdd(a.raw, b.raw, c.raw); }

}  // namespace tessera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
