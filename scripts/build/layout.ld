/*
 * The kernel maps an executable 64 KB at a time as it is touched, and each time costs about 10 µs. So the code that
 * runs together lies together, in the order in which a program comes to need it. The profile has put what hardly runs
 * in `.text.unlikely`, and the first pattern that matches a section takes it.
 */
SECTIONS {
    .text : {
        /* libc's start-up, with each file that chooses a routine by the processor, and the usual choices. */
        KEEP(*(.init)) *(.iplt) *crt1.o(.text) *crtbegin*.o(.text) *libgcc_eh.a:unwind-dw2-fde*(.text)
        *libc.a:libc[-_]*(.text) *libc.a:init-*(.text) *libc.a:dl-tls*(.text) *libc.a:dl-tunables.o(.text)
        *libc.a:dl-support.o(.text) *libc.a:dl-reloc*(.text) *libc.a:dl-load.o(.text) *libc.a:dl-debug.o(.text) *libc.a:dl-setup*(.text)
        *libc.a:dl-lookup*(.text) *libc.a:isatty.o(.text) *libc.a:tcgetattr.o(.text) *libc.a:ioctl.o(.text)
        *libc.a:ppoll.o(.text)
        *libc.a:dl-early*(.text) *libc.a:dl-find*(.text) *libc.a:dl-o[rb]*(.text) *libc.a:ctype-info.o(.text)
        *libc.a:cxa_atexit.o(.text) *libc.a:elision-conf.o(.text) *libc.a:errno-loc.o(.text) *libc.a:*jmp.o(.text)
        *libc.a:pthread_mutex_*(.text) *libc.a:malloc.o(.text) *libc.a:*brk.o(.text) *libc.a:canonicalize.o(.text)
        *libc.a:get[cer][wnal]*(.text) *libc.a:sig[an]*(.text) *libc.a:m[amp][dar]*(.text) *libc.a:open64.o(.text)
        *libc.a:read*(.text) *libc.a:write.o(.text) *libc.a:close.o(.text) *libc.a:syscall.o(.text)
        *libc.a:_exit.o(.text) *libc.a:clock_gettime.o(.text) *libc.a:munmap.o(.text)
        *libc.a:*mem???.o(.text) *libc.a:mem????.o(.text) *libc.a:st[rp]???.o(.text) *libc.a:str[cnprs]???.o(.text)
        *libc.a:str*cas*[epl].o(.text) *libc.a:strchrnul.o(.text) *libc.a:wcs*len.o(.text) *libc.a:strcspn-*(.text*)
        *libc.a:*mem*-[ae]v[ex]*(.text*) *libc.a:str???-[ae]v[ex]*(.text*) *libc.a:str[nr]c??-[ae]v[ex]*(.text*)
        *libm-*.a:[es]_*[!4x].o(.text) *libm-*.a:[es]_exp.o(.text) *libm-*.a:w_*(.text)

        INCLUDE startup.ld
        *(.text*.main .text*.OUTLINED* .text*._ZN6grivet3cli* .text*._ZN6grivet3api*)

        /* Most programs: the library of Rust, the runtime, the front end and the interpreter. */
        *(.text*._R* .text*._ZN[3459][achs]*)
        *(.text*._ZN[1-9][0-9]_$LT$[!g]* .text*._ZN1[0-9][0-9]_$LT$[!g]*)
        *(.text._ZN6grivet4heap* .text.hot._ZN6grivet4heap* .text._ZN6grivet7runtime* .text.hot._ZN6grivet7runtime*)
        *(.text._ZN6grivet6syntax* .text.hot._ZN6grivet6syntax* .text._ZN6grivet8bytecode* .text.hot._ZN6grivet8bytecode*)
        *(.text*._ZN6grivet11interpreter*)

        /* Programs that get hot. */
        *(.text._ZN6grivet5trace* .text.hot._ZN6grivet5trace* .text._ZN6grivet7codegen* .text.hot._ZN6grivet7codegen*)

        /* The rest, by module. */
        *(SORT(.text.hot.*)) *(SORT(.text._*)) *(SORT(.text.unlikely.*)) *(.text .text.*)
    }
} INSERT AFTER .rodata;
