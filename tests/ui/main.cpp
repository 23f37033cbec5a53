#include <QApplication>
#include <QTemporaryDir>
#include <catch2/catch_session.hpp>

#include "ui/theme.hpp"

int main(int argc, char** argv) {
  Catch::Session catch2;
  if (const int status = catch2.applyCommandLine(argc, argv); status != 0) return status;
  // Listing the tests needs no display.
  if (catch2.configData().listTests) return catch2.run();
  const QTemporaryDir home;
  // A test that starts this program again shares its home with it.
  qputenv("TESSERA_TEST_HOME", qEnvironmentVariable("TESSERA_TEST_HOME", home.path()).toUtf8());
  for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"}) qputenv(variable, qgetenv("TESSERA_TEST_HOME"));
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("Tessera");
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  tessera::ui::apply_theme();
  return catch2.run();
}
