// As much of Markdown as the manual uses.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cctype>

#include "test/support/sandbox.h"

namespace sidekey::test {

struct CodeBlock {
  std::string language;
  std::string text;
  bool follows_block = false;  // Only blank lines part it from the block before.
};

struct MarkdownPage {
  std::vector<CodeBlock> blocks;
  Lines anchors;
  Lines links;  // The targets, also of images.
};

// By GitHub's rule.
inline std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const unsigned char c : heading.substr(heading.find(' ') + 1)) {
    if (c == ' ')
      anchor += '-';
    else if (std::isalnum(c) != 0 || c == '-' || c == '_')
      anchor += static_cast<char>(std::tolower(c));
  }
  return anchor;
}

inline Lines links_in(const std::string& line) {
  Lines targets;
  bool in_code = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '`') in_code = !in_code;
    if (!in_code && std::string_view(line).substr(i).starts_with("]("))
      targets.push_back(line.substr(i + 2, line.find(')', i) - i - 2));
  }
  return targets;
}

inline MarkdownPage read_markdown(const std::string& path) {
  MarkdownPage page;
  bool in_block = false;
  bool after_block = false;
  for (const std::string& line : split(read_file(path), '\n')) {
    if (line.starts_with("```")) {
      if (!in_block)
        page.blocks.push_back({.language = line.substr(3), .follows_block = after_block});
      in_block = !in_block;
      after_block = true;
    } else if (in_block) {
      page.blocks.back().text += line + '\n';
    } else if (!line.empty()) {
      after_block = false;
      if (line.starts_with('#')) page.anchors.push_back(anchor_of(line));
      page.links.append_range(links_in(line));
    }
  }
  INFO(path << " must close its code blocks");
  REQUIRE_FALSE(in_block);
  return page;
}

}  // namespace sidekey::test
