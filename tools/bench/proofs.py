"""Times the proof of every kernel that holds a record."""

from time import perf_counter

import avrkit

OPF_SIZES = (160, 192, 224, 256)
KERNELS = {
    "p192_rsr_mul": (192,),
    "p192_rsr_sqr": (192,),
    "p192_mul": (192,),
    "karatsuba": (48, 64, 80, 96, 128, 160, 192, 256),
    "sqr_karatsuba": (192, 256),
    "opf_mul_unrolled": OPF_SIZES,
    "opf_sqr_unrolled": OPF_SIZES,
    "operand_scanning": (256,),
    "product_scanning": (256,),
}

for name, sizes in KERNELS.items():
    for bits in sizes:
        kernel = avrkit.load(name, bits)
        start = perf_counter()
        status = kernel.prove().status
        print(f"{name} at {bits} bits: {status} in {perf_counter() - start:.1f} s")
