#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>
#include <filesystem>

#include "app/catalogue.hpp"
#include "core/base/version.hpp"
#include "core/cpu/heap.hpp"
#include "cuda/gpu.hpp"
#include "ui/about.hpp"
#include "ui/main_window.hpp"
#include "ui/theme.hpp"

int main(int argc, char** argv) {
  using namespace tessera;
  keep_heap_warm();
  // X11 is what the window is tested on, and Wayland desktops offer it too.
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") && qEnvironmentVariableIsSet("DISPLAY"))
    qputenv("QT_QPA_PLATFORM", "xcb");
  // A package has its own font settings, because those built into its library name the folder that it was built in.
  const auto fonts = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "fonts/fonts.conf";
  if (std::filesystem::exists(fonts)) qputenv("FONTCONFIG_FILE", fonts.c_str());
  gpu::start();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("Tessera");
  QApplication::setApplicationName("tessera");
  QApplication::setDesktopFileName("tessera");
  QApplication::setApplicationVersion(version());

  QCommandLineParser parser;
  parser.setApplicationDescription("Fast image analysis on the GPU or the CPU. For research; not a medical device.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("files", "Image files or DICOM folders to open.", "[files...]");
  const QCommandLineOption opengl("opengl", "Print what the 3D view draws with, and quit.");
  parser.addOption(opengl);
  parser.process(application);
  if (parser.isSet(opengl)) return std::puts(ui::opengl_renderer().c_str()) < 0 ? 1 : 0;

  ui::apply_theme();
  ui::MainWindow window(catalogue());
  window.show();
  for (const QString& path : parser.positionalArguments()) window.opening().open(path);
  return QApplication::exec();
}
