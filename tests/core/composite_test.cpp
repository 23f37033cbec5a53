#include "core/image/dates.hpp"
#include "core/image/frames.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/seasons.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// Few different values, so that there are ties; some pixels are never clear.
Image random_series(SampleType type, Extent size, int bands, int frames, Random& random) {
  const Image tall = image_of(type, {size.x * bands, size.y, frames}, [&](Voxel) { return random.below(12) * 5; });
  Image series = Image::over(tall.buffer(), type, size, {}, bands, frames);
  const auto is_clear = [&](Voxel at) { return at.x % 7 != 3 && random.below(3) > 0; };
  series.set_validity(image_of(SampleType::uint8, {size.x, size.y, frames}, is_clear).slices_as_frames());
  return series;
}

double plain_statistic(std::vector<double> values, const std::string& statistic) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  if (statistic == "median") return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return statistic == "mean" ? mean_of(values) : statistic == "min" ? values.front() : values.back();
}

/// One pixel on these dates, with no data where it is NaN.
Image pixel_through(const std::vector<std::pair<const char*, double>>& dates) {
  const auto value = [&](Voxel at) { return dates[at.z].second; };
  Image series = image_of(SampleType::float32, {1, 1, static_cast<int>(dates.size())}, value).slices_as_frames();
  series.metadata().band_names = {"ndvi"};
  for (const auto& date : dates) series.metadata().frame_dates.push_back(date_in(date.first).value());
  return series;
}

}  // namespace

TEST_CASE("dates are found in names as satellites' files have them") {
  for (const char* name : {"S2_2017-06-20.tif", "S2_2017_06_20b", "T33TVL_20170620T100031_B04_10m.jp2",
                           "MOD13Q1.A2017171.h19v04.061.2021001000000.tif", "LC08_L2SP_190028_20170620_20200903_02_T1",
                           "LC81900282017171LGN00", "HLS.S30.T33TVL.2017171T100031.v2.0", "x201706201000.tif"}) {
    CAPTURE(name);
    CHECK(date_text(date_in(name).value_or(0)) == "2017-06-20");
  }
  CHECK(date_text(date_in("ndvi_2016-02.tif").value()) == "2016-02-01");
  for (const char* name : {"tile_0042.tif", "2017.tif", "20-06-2017.tif", "2017-02-30.tif", "x2017400", "N45E013"})
    CHECK_FALSE(date_in(name).has_value());
}

TEMPLATE_TEST_CASE("a composite is each pixel's statistic over its clear frames, for any number of them", "", OnCpu,
                   OnGpu) {
  const DeviceChoice device = TestType::device();
  const std::string statistic = GENERATE("median", "mean", "min", "max");
  Random random(1);
  for (const int frames : {2, 3, 4, 7, 16, 24, 33, 70}) {
    const Extent size{37 + frames, 5, 1};
    const int bands = 1 + frames % 4;
    const Image series = random_series(static_cast<SampleType>(frames % 8), size, bands, frames, random);
    const Outcome outcome = run("composite", series, {{"statistic", statistic}}, device);
    const Image result = output(outcome, "result");
    const Image count = output(outcome, "count");
    int wrong = 0;
    for (std::int64_t i = 0; i < size.count() * bands; ++i) {
      std::vector<double> clear;
      for (int frame = 0; frame < frames; ++frame) {
        const float value = series.frame(frame).view().at(i / bands, static_cast<int>(i % bands));
        if (has_value(value)) clear.push_back(value);
      }
      const double found = result.samples<float>()[i];
      const bool is_right =
          clear.empty() ? std::isnan(found) : std::abs(found - plain_statistic(clear, statistic)) < 1e-4;
      wrong += is_right && count.samples<std::uint16_t>()[i / bands] == clear.size() ? 0 : 1;
    }
    CAPTURE(statistic, frames);
    CHECK(wrong == 0);
    CHECK(std::llround(figure<double>(outcome, "covered") * static_cast<double>(size.count())) ==
          size.count() - count_of(count, 0));
  }
}

TEMPLATE_TEST_CASE("seasons pool the years, start with the period, and fill their gaps round the year", "", OnCpu,
                   OnGpu) {
  const DeviceChoice device = TestType::device();
  const Image series = pixel_through(
      {{"2020-01-31", NAN}, {"2020-04-01", 2}, {"2020-08-15", NAN}, {"2020-12-31", 8}, {"2021-05-01", 4}});
  const auto bands_with = [&](const Arguments& arguments) {
    const Image result = output(run("composite", series, arguments, device), "result");
    std::string all;
    for (int band = 0; band < result.channels(); ++band)
      all += result.metadata().band_names.at(band) + " " + std::to_string(result.value({}, band)).substr(0, 3) + ";";
    return all;
  };
  CHECK(bands_with({{"months", 3}}) == "ndvi_jan_mar nan;ndvi_apr_jun 3.0;ndvi_jul_sep nan;ndvi_oct_dec 8.0;");
  CHECK(bands_with({{"months", 3}, {"fill", true}}) ==
        "ndvi_jan_mar 5.5;ndvi_apr_jun 3.0;ndvi_jul_sep 5.5;ndvi_oct_dec 8.0;");
  CHECK(bands_with({{"months", 12}, {"each-year", true}}) == "ndvi_jan_dec_2020 5.0;ndvi_jan_dec_2021 4.0;");
  CHECK(bands_with({{"months", 6}, {"period", "2020-10..2021"}}) == "ndvi_oct_mar 8.0;ndvi_apr_sep 4.0;");
  CHECK(bands_with({{"period", "2020-04-01..2020-12"}}) == "ndvi 5.0;");
  CHECK(bands_with({{"period", "..2020-12-30"}}) == "ndvi 2.0;");
  CHECK_THROWS_WITH(bands_with({{"period", "2019"}}), ContainsSubstring("from 2020-01-31 to 2021-05-01"));
  CHECK_THROWS_WITH(bands_with({{"period", "June"}}), ContainsSubstring("FIRST..LAST"));
  CHECK_THROWS_WITH(bands_with({{"period", "2021..2020"}}), ContainsSubstring("ends before"));
}

TEMPLATE_TEST_CASE("a cloudy series is classified whole by its seasons, and its model fits the next year", "", OnCpu,
                   OnGpu) {
  const DeviceChoice device = TestType::device();
  constexpr Extent size{200, 150, 1};
  const Phantom series = cloudy_landscape(size);
  const Outcome learnt = run("classify", series.image, {{"train", NamedData("cover", landscape_cover(size))}}, device);
  REQUIRE(output(learnt, "classes").frames() == 1);
  CHECK(figure<double>(learnt, "mapped_share") == 1);
  CHECK(label_agreement(output(learnt, "classes"), series.truth) > 0.97);

  const Image two_years = cloudy_landscape(size, 24).image;
  std::vector<Image> dates;
  for (int frame = 12; frame < 24; ++frame) dates.push_back(two_years.frame(frame));
  Image next = as_frames(dates);
  next.metadata().frame_dates.assign(two_years.metadata().frame_dates.begin() + 12,
                                     two_years.metadata().frame_dates.end());
  const Arguments model{{"model", NamedData("model", learnt.result.at("model"))}};
  CHECK(label_agreement(output(run("classify", next, model, device), "classes"), series.truth) > 0.9);
  CHECK_THROWS_WITH(run("classify", cloudy_landscape(size, 6).image, model, device),
                    ContainsSubstring("lacks red_jul_aug"));
}

}  // namespace tessera::test
