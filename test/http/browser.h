// Headless Chromium, driven through chromedriver. It can resolve no name, so it reaches only
// loopback.
#pragma once

#include <boost/json/object.hpp>
#include <string>

#include "cli/drill/loopback.h"
#include "cli/drill/program.h"
#include "cli/drill/temporary_directory.h"

namespace sidekey::test {

class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const std::string& url);
  // These wait for a link, button or input whose text, label or name is `label`. While a dialog is
  // open, they look only there.
  void click(const std::string& label);
  void type(const std::string& label, const std::string& keys);

  // The visible text of all that a CSS selector finds, with each run of blanks as one.
  std::string text(const std::string& selector);
  void wait_for_text(const std::string& selector, const std::string& part);
  // Waits for a JavaScript expression to be true.
  void wait_until(const std::string& expression);
  // The body of a function, which finds `argument` in arguments[0].
  boost::json::value run(const std::string& script, const std::string& argument = {});
  // What the pages' scripts and security policy have complained of, but for failed requests.
  std::string complaints();

 private:
  boost::json::value post(const std::string& path, const boost::json::object& request);
  std::string find(const std::string& label);

  TemporaryDirectory directory_;
  ReservedPort port_;
  Program driver_;
  std::string session_url_;
};

}  // namespace sidekey::test
