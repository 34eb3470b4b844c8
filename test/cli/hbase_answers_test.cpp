// Commands whose answers a real HBase gave.
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <regex>

#include "test/cli/shell_script.h"

namespace sidekey::test {
namespace {

namespace json = boost::json;

// These need commands, options or filters that the shell refuses.
const Lines refused{"interpolation",
                    "&& in a character class",
                    "lookahead",
                    "REVERSED",
                    "VERSIONS asked",
                    "ValueFilter",
                    "ColumnPrefixFilter",
                    "QualifierFilter",
                    "FamilyFilter",
                    "KeyOnlyFilter",
                    "PageFilter",
                    "count with",
                    "create_namespace",
                    "KEEP_DELETED_CELLS",
                    "create from describe",
                    "table options",
                    "alter",
                    "truncate",
                    "flush",
                    "incr",
                    "append",
                    "deleteall by prefix",
                    "HBASE_TS_KEY",
                    "three versions",
                    "older timestamp",
                    "Bytes.toBytes"};

std::string text_of(const json::value& value) { return std::string(value.as_string()); }

// `load` in place of ImportTsv.
Words import_command(const Sandbox& box, const json::object& asked) {
  const std::string ask = text_of(asked.at("ask"));
  const size_t name = ask.find('\'') + 1;
  Words words{"load", ask.substr(name, ask.find('\'', name) - name),
              shared_data("hbase-shell/" + text_of(asked.at("import").at("file"))),
              "--on-duplicate=last"};
  for (const json::value& flag : asked.at("import").at("flags").as_array()) {
    const std::string setting = text_of(flag);
    const std::string value = setting.substr(setting.find('=') + 1);
    if (setting.contains(".columns=H")) words.push_back("--columns=" + value);
    if (setting.contains(".separator=")) words.push_back("--delimiter=" + value);
    if (setting.contains(".skip.empty.columns=")) words = words + Words{"--null", ""};
    if (setting.contains(".skip.bad.lines=")) words.push_back("--rejects=" + box / "rejects");
  }
  return words;
}

// The outcome of the first step that fails, or else of the last.
Outcome run_case(const json::object& asked) {
  const Sandbox box;
  std::string setup;
  if (const auto* file = asked.if_contains("setup_file"))
    setup = read_file(shared_data("hbase-shell/" + text_of(*file)));
  else
    for (const json::value& line : asked.at("setup").as_array()) setup += text_of(line) + '\n';
  Outcome outcome = try_script(box, setup);
  if (outcome.status == 0 && asked.contains("import"))
    outcome = box.run(import_command(box, asked));
  return outcome.status == 0 ? try_script(box, text_of(asked.at("ask"))) : outcome;
}

json::array cells_in(const std::string& out) {
  static const std::regex of_scan(" (\\S+) +column=(.*), timestamp=\\d+, value=(.*)");
  static const std::regex of_get(" (\\S+) +timestamp=\\d+, value=(.*)");
  json::array cells;
  for (const std::string& line : split(out, '\n')) {
    if (std::smatch parts; std::regex_match(line, parts, of_scan))
      cells.emplace_back(json::array{parts.str(1), parts.str(2), parts.str(3)});
    else if (std::regex_match(line, parts, of_get))
      cells.emplace_back(json::array{nullptr, parts.str(1), parts.str(2)});
  }
  return cells;
}

}  // namespace

TEST_CASE("HBase's spelling has HBase's meaning, or is refused") {
  size_t answered = 0;
  for (const json::value& line :
       Outcome{.out = read_file(shared_data("hbase-shell/cases.jsonl"))}.rows()) {
    const std::string about = text_of(line.at("about"));
    const Outcome outcome = run_case(line.as_object());
    INFO(about << '\n' << outcome.out << outcome.err);
    if (std::ranges::any_of(refused,
                            [&](const std::string& each) { return about.contains(each); })) {
      CHECK(outcome.status != 0);
      continue;
    }
    CHECK(json::serialize(cells_in(outcome.out)) == json::serialize(line.at("cells")));
    CHECK(outcome.out.ends_with(json::serialize(line.at("rows")) + " row(s)\n"));
    ++answered;
  }
  CHECK(answered >= 25);
}

TEST_CASE("a regular expression means what it does in Java, or is refused") {
  const Sandbox box;
  run_script(box, R"(create 't', 'f'
put 't', 'a', 'f:v', "x\r\n"
put 't', 'b', 'f:v', "x\n\n"
put 't', 'c', 'f:v', "\xFFx\v"
put 't', 'd', 'f:v', 'x.$')");
  const auto scan = [](const std::string& regex) {
    return fmt::format(R"(scan 't', {{FILTER => "SingleColumnValueFilter('f','v',=,'regexstring:{})"
                       "')\"}}",
                       regex);
  };
  for (const auto& [regex, rows] :
       std::vector<std::pair<std::string, Lines>>{{"x$", {"a"}},
                                                  {R"(x\Z)", {"a"}},
                                                  {R"(x\z|q$)", {}},
                                                  {R"(\r$)", {}},
                                                  {R"(x\s)", {"a", "b", "c"}},
                                                  {"^.x", {"c"}},
                                                  {R"(^\xFF)", {"c"}},
                                                  {R"(\.\$)", {"d"}},
                                                  {"[$]", {"d"}}}) {
    CAPTURE(regex);
    CHECK(scanned_rows(box, scan(regex)) == rows);
  }
  for (const char* regex : {"[a-z&&[^e]]", "[[:alpha:]]", "(?m)x$", "(?i)é"})
    check_failure(try_script(box, scan(regex)), 1, {"not supported"});
}

TEST_CASE("an empty ImportTsv field takes the place of a typed cell too") {
  const Sandbox box;
  const Words load{"load", "t", box / "t.tsv", "--columns=HBASE_ROW_KEY,f:n,f:s",
                   "--types=f:n=LONG"};
  write_file(box / "t.tsv", "r1\t1\tone\nr2\t\ttwo\nr3\t\n");
  box.ok(load);
  box.ok({"build", "t", "by_n=>f:[n]"});
  write_file(box / "t.tsv", "r1\t\t\n");
  box.ok(load);
  box.check_exact({"t", "--where=n IS NULL"}, "by_n", {R"(r1,,"")", "r2,,two"});
  box.ok({"verify", "t"});
  CHECK(script_output(box, "count 'default:t'") == Lines{"2 row(s)"});
  box.ok({"-Dtablename.to.index=default:t", "-Dindexnames.to.drop=by_n"});
}

}  // namespace sidekey::test
