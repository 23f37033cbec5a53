#include <QApplication>
#include <QCommandLineParser>

#include "app/catalogue.hpp"
#include "core/base/version.hpp"
#include "cuda/gpu.hpp"
#include "ui/main_window.hpp"
#include "ui/theme.hpp"

int main(int argc, char** argv) {
  using namespace tessera;
  // X11 is what the window is tested on, and Wayland desktops offer it too.
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") && qEnvironmentVariableIsSet("DISPLAY"))
    qputenv("QT_QPA_PLATFORM", "xcb");
  gpu::start();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("Tessera");
  QApplication::setApplicationName("tessera");
  QApplication::setApplicationVersion(version());

  QCommandLineParser parser;
  parser.setApplicationDescription("Fast image analysis on the GPU or the CPU. For research; not a medical device.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("files", "Image files or DICOM folders to open.", "[files...]");
  parser.process(application);

  ui::apply_theme();
  ui::MainWindow window(catalogue());
  window.show();
  for (const QString& path : parser.positionalArguments()) window.files().open(path);
  return QApplication::exec();
}
