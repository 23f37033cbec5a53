#include "io/formats/video/video.hpp"

#include <png.h>
#include <sys/wait.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/crop.hpp"
#include "core/task/command_line.hpp"
#include "io/file/installation.hpp"

namespace tessera::io {
namespace {

/// One of FFmpeg's programs, reading a file and nothing else.
class Ffmpeg {
 public:
  Ffmpeg(const char* program, const Path& file, const std::string& arguments) {
    const Path own = installation_of(&png_access_version_number) / "bin" / program;
    // With the formats named, a playlist under a video's name cannot lead to other files.
    const std::string command =
        text("{} -v quiet -protocol_whitelist file -format_whitelist mov,avi -i {} {} </dev/null 2>/dev/null",
             for_shell(exists(own) ? own.string() : program), for_shell("file:" + file.string()), arguments);
    output_.reset(popen(command.c_str(), "re"));  // NOLINT(bugprone-command-processor): every word is quoted
    if (!output_) throw last_system_error();
  }

  FILE* output() const { return output_.get(); }

  /// Throws Error unless the program was there, and ended well.
  void finish() {
    const int status = pclose(output_.release());
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127)
      throw Error("videos are read by FFmpeg, whose programs ffmpeg and ffprobe are not installed");
    if (status != 0) throw Error("it is damaged, or no MP4 or AVI video");
  }

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> output_{nullptr, pclose};
};

struct VideoStream {
  std::vector<double> seconds;  ///< Of each frame that is to be shown.
  std::int64_t pixels = 0, frames_stated = 0, packets = 0;
  double frame_ms = 0, pixel_width = 1;
};

/// "30000/1001" or "4:3" as a number; 0 if it is none.
double ratio_in(const std::string& words) {
  char* end = nullptr;
  const double above = std::strtod(words.c_str(), &end);
  const double below = *end == '\0' ? 1 : std::strtod(end + 1, nullptr);
  return above > 0 && below > 0 ? above / below : 0;
}

VideoStream probe(const Path& path) {
  Ffmpeg ffprobe("ffprobe", path,
                 "-select_streams V:0 -of json -show_entries "
                 "stream=width,height,nb_frames,avg_frame_rate,sample_aspect_ratio:packet=pts_time,dts_time,flags");
  const auto json = nlohmann::json::parse(ffprobe.output(), nullptr, false);
  ffprobe.finish();
  if (!json.contains("streams") || json["streams"].empty()) throw Error("it holds no video");
  const nlohmann::json& about = json["streams"][0];
  VideoStream stream;
  stream.pixels = about.value("width", std::int64_t{0}) * about.value("height", 0);
  stream.frames_stated = std::llround(ratio_in(about.value("nb_frames", "")));
  if (const double rate = ratio_in(about.value("avg_frame_rate", "")); rate > 0) stream.frame_ms = 1000 / rate;
  if (const double aspect = ratio_in(about.value("sample_aspect_ratio", "")); aspect > 0) stream.pixel_width = aspect;
  for (const nlohmann::json& packet : json.value("packets", nlohmann::json::array())) {
    ++stream.packets;
    // An edit list leaves these out.
    if (packet.value("flags", "").find('D') != std::string::npos) continue;
    stream.seconds.push_back(std::strtod(packet.value("pts_time", packet.value("dts_time", "0")).c_str(), nullptr));
  }
  std::ranges::sort(stream.seconds);
  if (stream.seconds.empty()) throw Error("its video has no frames");
  return stream;
}

/// The size in the header of the next picture of a stream of PPM files, if there is one.
std::optional<Extent> next_picture(FILE* stream) {
  Extent size;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): FFmpeg has written the numbers
  if (std::fscanf(stream, "P6 %9d %9d 255", &size.x, &size.y) != 2) return {};
  std::fgetc(stream);
  return size;
}

Image decoded(const Path& path, int frames, Context& context) {
  Ffmpeg ffmpeg("ffmpeg", path, "-xerror -map 0:V:0 -fps_mode passthrough -f image2pipe -c:v ppm -pix_fmt rgb24 -");
  Image video;
  int count = 0;
  while (const std::optional<Extent> size = next_picture(ffmpeg.output())) {
    if (video.empty()) video = Image(SampleType::uint8, *size, {}, 3, frames);
    if (count == frames || *size != video.size()) throw Error("its frames differ from what it says of them");
    context.report("Decoding", 1.0 * count / frames);
    const std::size_t bytes = 3 * size->count();
    if (std::fread(&video.writable_bytes()[count * bytes], 1, bytes, ffmpeg.output()) != bytes) break;
    ++count;
  }
  ffmpeg.finish();
  if (count < frames) throw Error(text("it is damaged: only {} of its {} frames can be decoded", count, frames));
  return video;
}

/// Compression leaves a tint of a few levels in a grey picture.
bool is_grey(std::span<const std::uint8_t> rgb) {
  for (std::size_t i = 0; i < rgb.size(); i += 3) {
    if (std::abs(rgb[i] - rgb[i + 1]) > 16 || std::abs(rgb[i + 2] - rgb[i + 1]) > 16) return false;
  }
  return true;
}

void note_times(const VideoStream& stream, Timeline& timeline) {
  const std::vector<double>& seconds = stream.seconds;
  const double span_ms = 1000 * (seconds.back() - seconds.front());
  timeline.frame_ms = span_ms > 0 ? span_ms / static_cast<double>(seconds.size() - 1) : stream.frame_ms;
  std::vector<double> times;
  bool is_even = true;
  for (const double second : seconds) {
    const double due = timeline.frame_ms * static_cast<double>(times.size());
    times.push_back(1000 * (second - seconds[0]));
    is_even = is_even && std::abs(times.back() - due) < 0.1 * timeline.frame_ms;
  }
  if (!is_even && span_ms > 0) timeline.frame_times = times;
}

}  // namespace

bool is_video_name(const Path& path) { return has_any_extension(path, {".mp4", ".avi", ".mov", ".m4v"}); }

Image read_video(const Path& path, Context& context) {
  return about_file(path, [&] {
    const VideoStream stream = probe(path);
    require_memory(4 * stream.pixels * std::ssize(stream.seconds), "cut the video to the frames that are needed");
    Image video = decoded(path, static_cast<int>(stream.seconds.size()), context);
    video.metadata().colour = true;
    if (is_grey(video.samples<std::uint8_t>())) video = channel_of(video, 1);
    Geometry geometry{.oriented = false};
    geometry.to_world.axes[0].x = stream.pixel_width;
    video.set_geometry(geometry);
    video.metadata().window = Interval{0, 255};
    note_times(stream, video.metadata());
    if (stream.packets < stream.frames_stated)
      video.metadata().warnings.push_back(
          text("It holds {} frames and says {}, so it is cut short or has dropped some.", stream.packets,
               stream.frames_stated));
    return video;
  });
}

}  // namespace tessera::io
