//! `OrtMemoryInfo`, which always describes the CPU's memory.

use std::ffi::{CStr, c_int};

use ort_sys::OrtAllocatorType::{self, OrtDeviceAllocator};
use ort_sys::OrtDeviceMemoryType::OrtDeviceMemoryType_DEFAULT;
use ort_sys::OrtMemType::{self, OrtMemTypeDefault};
use ort_sys::OrtMemoryInfoDeviceType::OrtMemoryInfoDeviceType_CPU;
use ort_sys::{OrtApi, OrtMemoryInfo};

use crate::pointers::*;
use crate::status::Error;
use crate::table::*;

#[derive(Clone, Copy, PartialEq)]
pub struct MemoryInfo {
    allocator_type: OrtAllocatorType,
    id: c_int,
    memory_type: OrtMemType,
}

impl Handle for OrtMemoryInfo {
    type Object = MemoryInfo;
}

const NAME: &CStr = c"Cpu";
pub static CPU: MemoryInfo =
    MemoryInfo { allocator_type: OrtDeviceAllocator, id: 0, memory_type: OrtMemTypeDefault };

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateCpuMemoryInfo.set(|allocator_type, memory_type, out| {
            give(out, MemoryInfo { allocator_type, id: 0, memory_type })
        });
        api.CreateMemoryInfo.set(|name, allocator_type, id, memory_type, out| match text(name)? {
            name if name == NAME => give(out, MemoryInfo { allocator_type, id, memory_type }),
            name => Err(Error::unimplemented(format!("the memory {name:?}"))),
        });
        api.CreateMemoryInfo_V2.set(|name, device, _, id, _, _, allocator_type, out| {
            if device != OrtMemoryInfoDeviceType_CPU {
                return Err(Error::unimplemented(format!("the memory {:?}", text(name)?)));
            }
            give(out, MemoryInfo { allocator_type, id, ..CPU })
        });
        api.CompareMemoryInfo.set(|a, b, out| put(out, if get(a)? == get(b)? { 0 } else { -1 }));
        api.MemoryInfoGetName.set(|_, out| put(out, NAME.as_ptr()));
        api.MemoryInfoGetId.set(|info, out| put(out, get(info)?.id));
        api.MemoryInfoGetMemType.set(|info, out| put(out, get(info)?.memory_type));
        api.MemoryInfoGetType.set(|info, out| put(out, get(info)?.allocator_type));
        api.MemoryInfoGetDeviceType.set(|_, out| _ = put(out, OrtMemoryInfoDeviceType_CPU));
        api.MemoryInfoGetDeviceMemType.set(|_| OrtDeviceMemoryType_DEFAULT);
        api.MemoryInfoGetVendorId.set(|_| 0);
        api.ReleaseMemoryInfo.set(|info| release(info));
    }
}
