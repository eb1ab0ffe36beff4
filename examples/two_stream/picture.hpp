// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "two_stream/plasma.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <string>

namespace two_stream {

// Opens the file for writing, or throws.
inline std::ofstream open_picture(const std::string& path, std::ios::openmode mode) {
  std::ofstream out(path, mode);
  if (!out) throw std::runtime_error(path + ": cannot write");
  return out;
}

// Phase space as SVG: a dot for each of a few thousand particles, and a colour for each beam.
inline void write_picture(const std::string& path, const Kokkos::View<double*>& position,
                          const Kokkos::View<double*>& velocity) {
  const auto x = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), position);
  const auto v = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), velocity);
  std::ofstream out = open_picture(path, std::ios::trunc);
  out << R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="660" height="370" font-family="sans-serif"
 font-size="13" text-anchor="middle"><rect width="660" height="370" fill="white"/>
<path d="M50 10h600v320h-600zM46 50h4M46 170h4M46 290h4" fill="none" stroke="#222"/>
<text x="36" y="54">2</text><text x="36" y="174">0</text><text x="34" y="294">-2</text>
<text x="350" y="356">position, over one wavelength</text>
<text transform="rotate(-90)" x="-170" y="18">velocity</text>
)svg";
  const std::size_t stride = 2 * std::max<std::size_t>(1, x.size() / 8192);
  for (const std::size_t beam : {0U, 1U}) {
    out << R"(<path stroke-width="2" stroke-linecap="round" stroke=")"
        << (beam == 0 ? "#0072b2" : "#e69f00") << R"(" d=")";
    for (std::size_t i = beam; i < x.size(); i += stride)
      out << 'M' << std::lround(50 + 600 * x(i) / length) << ' ' << std::lround(170 - 60 * v(i))
          << "h0";
    out << "\"/>\n";
  }
  out << "</svg>\n";
  out.close();
  if (!out) throw std::runtime_error(path + ": cannot write");
}

}  // namespace two_stream
