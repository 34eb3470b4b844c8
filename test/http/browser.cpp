#include "test/http/browser.h"

#include <boost/json/serialize.hpp>
#include <catch2/catch_test_macros.hpp>

#include "cli/drill/waiting.h"
#include "shared/base/error.h"
#include "shared/rpc/address.h"
#include "test/http/curl.h"

namespace sidekey::test {
namespace {

namespace json = boost::json;

json::object capabilities(const std::string& profile) {
  // With the pipe, Chromium ends when its driver does.
  const json::array flags{"--headless",
                          "--no-sandbox",
                          "--remote-debugging-pipe",
                          "--disable-gpu",
                          "--disable-dev-shm-usage",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--disable-domain-reliability",
                          "--disable-breakpad",
                          "--disable-sync",
                          "--no-pings",
                          "--no-proxy-server",
                          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                          "--window-size=1280,900",
                          "--user-data-dir=" + profile};
  json::object wanted;
  wanted["goog:chromeOptions"] =
      json::object{{"binary", needed_program("chromium")}, {"args", flags}};
  wanted["goog:loggingPrefs"] = json::object{{"browser", "WARNING"}};
  json::object request;
  request["capabilities"].emplace_object()["alwaysMatch"] = std::move(wanted);
  return request;
}

}  // namespace

Browser::Browser()
    : driver_("chromedriver",
              {"/usr/bin/env", "HOME=" + directory_.path().string(), needed_program("chromedriver"),
               "--port=" + split_address(port_.address()).port},
              directory_.path()),
      session_url_(port_.url() + "/session") {
  wait_for("chromedriver to listen", [&] {
    driver_.require_no_crash();
    return port_.connect().has_value();
  });
  const json::value session = post("", capabilities(directory_ / "profile"));
  session_url_ += "/" + std::string(session.at("sessionId").as_string());
}

Browser::~Browser() {
  try {
    curl(session_url_, {"--request", "DELETE"});
  } catch (const std::exception& error) {
    WARN("Chromium is left to end with its driver: " << error.what());
  }
}

json::value Browser::post(const std::string& path, const json::object& request) {
  const Answer answer = curl(session_url_ + path, {"--json", json::serialize(request)});
  if (answer.status != 200) refuse("chromedriver refused {}: {}", path, answer.body.substr(0, 600));
  return answer.json().at("value");
}

void Browser::open(const std::string& url) { post("/url", {{"url", url}}); }

json::value Browser::run(const std::string& script, const std::string& argument) {
  json::object request{{"script", script}};
  request["args"].emplace_array().emplace_back(argument);
  return post("/execute/sync", request);
}

std::string Browser::find(const std::string& label) {
  const std::string script = R"(
    const scope = document.querySelector('dialog[open]') ?? document;
    return [...scope.querySelectorAll('a, button, input, textarea')].find(
      (each) => [each.textContent, each.ariaLabel, each.name].includes(arguments[0])) ?? null;)";
  json::value element;
  wait_for(label + " to appear", [&] { return !(element = run(script, label)).is_null(); });
  return "/element/" + std::string(element.as_object().begin()->value().as_string());
}

void Browser::click(const std::string& label) { post(find(label) + "/click", {}); }

void Browser::type(const std::string& label, const std::string& keys) {
  const std::string element = find(label);
  post(element + "/clear", {});
  post(element + "/value", {{"text", keys}});
}

std::string Browser::text(const std::string& selector) {
  const std::string script = R"(
    const found = [...document.querySelectorAll(arguments[0])];
    return found.map((each) => each.innerText).join(' ').replace(/\s+/g, ' ');)";
  return std::string(run(script, selector).as_string());
}

void Browser::wait_for_text(const std::string& selector, const std::string& part) {
  try {
    wait_for(selector + " to show " + part, [&] {
      let_pass(Millis(100));
      return text(selector).contains(part);
    });
  } catch (const Error& error) {
    FAIL(error.what() << "; the page says: " << text("body") << "\n" << complaints());
  }
}

void Browser::wait_until(const std::string& expression) {
  wait_for(expression, [&] {
    let_pass(Millis(100));
    return run("return Boolean(" + expression + ")").as_bool();
  });
}

std::string Browser::complaints() {
  std::string all;
  const json::value entries = post("/se/log", {{"type", "browser"}});
  for (const json::value& entry : entries.as_array())
    if (entry.at("source") != "network") all += json::serialize(entry) + "\n";
  return all;
}

}  // namespace sidekey::test
