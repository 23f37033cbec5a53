#include "core/base/expression.hpp"

#include "core/image/stack.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

float value_of_expression(const std::string& words) {
  const Expression expression = parse_expression(
      words, [](const std::string& name) -> Meaning { return name == "twice" ? Meaning("x + x") : Meaning(0); });
  std::array<float, 1> result{};
  evaluate(expression, [](int, std::span<float> values) { values[0] = 3; }, result);
  return result[0];
}

/// Its bands are x + 1 and y + 1, times `gain`.
Image ramps(const std::vector<std::string>& names, double gain = 1) {
  const auto ramp = [&](int axis) {
    return image_of(SampleType::int16, {37, 21, 1}, [&](Voxel at) { return gain * (at[axis] + 1); });
  };
  Image image = stacked(ramp(0), ramp(1));
  image.metadata().band_names = names;
  return image;
}

}  // namespace

TEST_CASE("an expression is worked out as arithmetic has it") {
  const auto [words, expected] = GENERATE(table<std::string, float>({{"1 + 2 * x", 7},
                                                                     {"8 - 4 - x", 1},
                                                                     {"36 / 6 / x", 2},
                                                                     {"-x^2", -9},
                                                                     {"2^x^2", 512},
                                                                     {"2**-1", 0.5},
                                                                     {"twice * 2", 12},
                                                                     {"1e2 * .5", 50},
                                                                     {"x > 2 and not x > 5 or 0", 1},
                                                                     {"x == 3 && x != 3", 0},
                                                                     {"where(x >= 3, max(x, 7), nodata)", 7},
                                                                     {"round(sqrt(abs(-16.4)))", 4},
                                                                     {"'a name' + notable", 6}}));
  CAPTURE(words);
  CHECK(value_of_expression(words) == expected);
  CHECK(std::isnan(value_of_expression("min(" + words + ", nodata) > 0")));
}

TEST_CASE("a wrong expression says where it is wrong") {
  const auto [words, cause] = GENERATE(table<std::string, std::string>({{"", "a number or a name at its end"},
                                                                        {"(x + 1", "')' at its end"},
                                                                        {"x + * 2", "before '* 2'"},
                                                                        {"x 2", "an operator before '2'"},
                                                                        {"sine(x)", "calls sine"},
                                                                        {"min(x)", "','"},
                                                                        {"0 < x < 5", "'and'"},
                                                                        {"1e99", "a float can hold"},
                                                                        {std::string(5000, '('), "fewer brackets"}}));
  CHECK_THROWS_WITH(value_of_expression(words), ContainsSubstring(cause));
}

TEMPLATE_TEST_CASE("bands are calculated with by name, number, input and index", "", OnCpu, OnGpu) {
  const auto at_4_2 = [device = TestType::device()](const std::string& words) {
    const Request request{
        {{"first.tif", ramps({"Near infrared", "red"})}},
        {{"expression", words}, {"with", NamedData("maps/later.tif", ramps({"red_2003", "nir_2003"}, 10))}}};
    return output(run("calculate", request, device), "result").value({4, 2, 0});
  };
  CHECK(at_4_2("NDVI") == 0.25);
  CHECK(at_4_2("b.ndvi") == -0.25);
  CHECK(at_4_2("b1 + a.2 * 10 + b3 * 100") == 5035);
  CHECK(at_4_2("nir_2003 - later.red + near_infrared") == -15);
  CHECK(std::isnan(at_4_2("1 / (nir - 5)")));
  CHECK_THROWS_WITH(at_4_2("ndwi"),
                    ContainsSubstring("needs green") && ContainsSubstring("Near_infrared, red, b.red_2003"));
  CHECK_THROWS_WITH(at_4_2("log(-red)"), ContainsSubstring("no value anywhere"));
}

TEST_CASE("an index that needs reflectances warns of other values") {
  CHECK_THAT(run("calculate", ramps({"nir", "red"}), {{"expression", "savi"}}).result.warnings.at(0),
             ContainsSubstring("from 0 to 1"));
}

}  // namespace tessera::test
