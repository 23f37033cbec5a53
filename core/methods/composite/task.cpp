#include "core/methods/composite/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/dates.hpp"
#include "core/methods/composite/calendar.hpp"
#include "core/methods/composite/seasons.hpp"

namespace tessera::composite {
namespace {

/// In the order of `Statistic`.
const std::vector<std::string>& statistic_names() {
  static const std::vector<std::string> names{"median", "mean", "min", "max"};
  return names;
}

std::vector<std::string> periods_of(const Image& series) {
  std::vector<std::string> years;
  for (const Day day : series.metadata().frame_dates) {
    const std::string period = text("{0}-01-01..{0}-12-31", static_cast<int>(calendar_date(day).year()));
    if (std::ranges::count(years, period) == 0) years.push_back(period);
  }
  return years;
}

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "statistic",
       .title = "Statistic",
       .help = "Of each band over the clear dates. The median is least disturbed by clouds that the mask has missed.",
       .type = choice,
       .default_value = "median",
       .choices = statistic_names(),
       .selects = true},
      {.name = "period",
       .title = "Period",
       .help = "Only the dates from FIRST..LAST, both included: years, months or days, as in 2017-04..2017-09-15.",
       .type = string,
       .choices = {"2024-04-01..2024-09-30"},
       .selects = true,
       .examples = periods_of},
      {.name = "months",
       .title = "Months",
       .help = "Make a set of bands for each season of this many months, from January or the period's start. The "
               "same months of all years go together.",
       .type = integer,
       .minimum = 1,
       .maximum = 12,
       .selects = true},
      {.name = "each-year",
       .title = "Years apart",
       .help = "Give each year its own seasons.",
       .type = flag,
       .default_value = false,
       .advanced = true,
       .selects = true,
       .needs = {"months"}},
      {.name = "fill",
       .title = "Fill gaps",
       .help = "Where a season is never clear, interpolate between the seasons around it.",
       .type = flag,
       .default_value = false,
       .advanced = true,
       .needs = {"months"}}};
}

Calendar calendar_for(const Image& series, const Arguments& arguments) {
  return calendar_of(series, {Period::parse(arguments.find<std::string>("period").value_or("")),
                              arguments.find<int>("months").value_or(0), arguments.get<bool>("each-year")});
}

std::vector<int> frames_used(const Image& series, const Arguments& arguments) {
  std::vector<int> frames;
  for (const Season& season : calendar_for(series, arguments).seasons)
    frames.insert(frames.end(), season.frames.begin(), season.frames.end());
  std::ranges::sort(frames);
  return frames;
}

void describe(TaskResult& out, const Image& series, const Arguments& arguments) {
  const Calendar calendar = calendar_for(series, arguments);
  const std::vector<int> frames = frames_used(series, arguments);
  const double covered = out.number("covered");
  out.summary = text("The {} of {} {}{}", arguments.get<std::string>("statistic"), frames.size(),
                     has_dates(series) ? "date" : "frame", frames.size() == 1 ? "" : "s");
  if (has_dates(series)) {
    const std::vector<Day>& dates = series.metadata().frame_dates;
    out.summary += text(" from {} to {}", date_text(dates[frames.front()]), date_text(dates[frames.back()]));
  }
  if (calendar.seasons.size() > 1) out.summary += text(", in {} seasons", calendar.seasons.size());
  out.summary += text("; {:.4g}% is covered, and on average {:.1f} are clear", std::floor(covered * 1e4) / 100,
                      out.number("mean_clear"));
  out.warnings.clear();
  if (!calendar.empty.empty())
    out.warnings.push_back(text("There is no date in {}, which so has no bands.", listed(calendar.empty, 8)));
  if (out.number("mean_clear") == 0) {
    out.warnings.emplace_back("No pixel is clear on any date. Check the condition for clear pixels, and the period.");
  } else if (calendar.seasons.size() > 1 && covered < 0.99 && !arguments.get<bool>("fill")) {
    out.warnings.emplace_back(
        "Other tasks leave out the pixels that lack a season. Fill the gaps (--fill), or give them the series itself.");
  }
}

TaskResult run(const Request& request, Compositor compositor, Context& context) {
  const Image& series = request.inputs[0].image();
  const Arguments& arguments = request.arguments;
  const Calendar calendar = calendar_for(series, arguments);
  const auto& statistic = arguments.get<std::string>("statistic");
  const Plan plan{static_cast<Statistic>(std::ranges::find(statistic_names(), statistic) - statistic_names().begin()),
                  calendar.seasons, arguments.get<bool>("fill"), calendar.cycle};
  Composite composite = compositor(series, plan, context);
  name_bands(composite, series, plan);
  const auto pixels = static_cast<double>(series.size().count());
  const std::string period = arguments.find<std::string>("period").value_or("");
  TaskResult out;
  out.products = {{.output = "result",
                   .data = composite.values,
                   .title = text("Composite, {}{}{}", statistic, period.empty() ? "" : " ", period)},
                  {"count", composite.count}};
  out.figures = {{"covered", static_cast<double>(composite.covered) / pixels},
                 {"dates", std::ssize(frames_used(series, arguments))},
                 {"seasons", std::ssize(plan.seasons)},
                 {"mean_clear", static_cast<double>(composite.observations) / pixels}};
  describe(out, series, arguments);
  return out;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto alike = [](float a, float b) { return a == b || (!has_value(a) && !has_value(b)); };
  const bool same = std::ranges::equal(first.get<Image>("result").samples<float>(),
                                       second.get<Image>("result").samples<float>(), alike);
  return {same ? 1.0 : 0.0, same ? "values identical" : "values differ"};
}

}  // namespace

Task task(Compositor on_gpu) {
  return {.name = "composite",
          .title = "Composite a series",
          .help =
              "A cloud-free image from many dates: each pixel's median, mean or extreme over the dates on which it "
              "is clear, over a period or for each season.",
          .inputs = {{.name = "input", .all_frames = true}},
          .parameters = parameters(),
          .outputs = {{.name = "result", .title = "Composite", .role = Role::same_values},
                      {.name = "count", .title = "Clear dates", .role = Role::detail}},
          .objection =
              [](const Data& input) {
                const Image& image = grid_of(input);
                if (image.frames() > UINT16_MAX) return "it takes 65,535 frames at most";
                return image.frames() > 1 || has_dates(image) ? ""
                                                              : "it needs a series, such as a folder of dated files";
              },
          .run = on_either_device(run, composite_on_cpu, on_gpu),
          .compare = compare,
          // Uploading the samples takes longer than reducing them, so a GPU is never worth starting for this alone.
          .one_thread_ms = [](const Request&) { return 0.0; },
          .topic = Topic::prepare,
          .listed_for = [](const Data& input) { return grid_of(input).metadata().raster; },
          .footprint = {7, 6},
          .pixelwise = Pixelwise{frames_used, describe}};
}

}  // namespace tessera::composite
