// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds an OpenCL device and builds kernels for it. The tests and the benchmark use this too.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <floatomic/opencl_source.hpp>

#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace host {

inline constexpr char no_device[] = "no OpenCL device found; PoCL (pocl-opencl-icd) provides one";
inline constexpr int skip_exit_code = 77;

/// The first GPU, or else the first device of any kind.
inline std::optional<cl::Device> find_device() {
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(0, nullptr, &platform_count) != CL_SUCCESS || platform_count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl_device_type type :
       std::initializer_list<cl_device_type>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (const cl::Platform& platform : platforms) {
      cl_device_id id = nullptr;
      if (clGetDeviceIDs(platform(), type, 1, &id, nullptr) == CL_SUCCESS) return cl::Device(id);
    }
  }
  return {};
}

struct session {
  cl::Device device;
  cl::Context context{device};
  cl::CommandQueue queue{context, device, CL_QUEUE_PROFILING_ENABLE};

  explicit session(const cl::Device& chosen) : device(chosen) {
    std::cerr << "OpenCL device: " << device.getInfo<CL_DEVICE_NAME>() << ", driver "
              << device.getInfo<CL_DRIVER_VERSION>() << '\n';
  }

  bool has(const std::string& extension) const {
    return device.getInfo<CL_DEVICE_EXTENSIONS>().find(extension) != std::string::npos;
  }

  /// Builds `kernels` after the text of <floatomic/opencl.h>. A failure throws the build log.
  cl::Program build(const std::string& kernels, const std::string& options = "") const {
    cl::Program program(context, cl::Program::Sources{floatomic::opencl_source, kernels});
    try {
      program.build(options.c_str());
    } catch (const cl::Error&) {
      throw std::runtime_error("build failed:\n" +
                               program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    }
    return program;
  }

  /// Runs a kernel to its end.
  template <class... Arguments>
  cl::Event run(cl::Kernel& kernel, const cl::NDRange& items, const cl::NDRange& group,
                const Arguments&... arguments) const {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    cl::Event event;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group, nullptr, &event);
    event.wait();
    return event;
  }

  template <class T>
  cl::Buffer upload(const std::vector<T>& values) const {
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, values.size() * sizeof(T));
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data());
    return buffer;
  }

  template <class T>
  std::vector<T> download(const cl::Buffer& buffer) const {
    std::vector<T> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data());
    return values;
  }
};

}  // namespace host
