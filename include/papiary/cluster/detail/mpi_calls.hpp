#pragma once

// The table of the MPI calls that mpi_regions.hpp wraps: all that communicate or can wait.
//
// A row has the call's `MpiRole`, its name, the number of its parameters, and a rule from
// mpi_outcomes.hpp, in which a0, a1 and so on are the arguments. A `large` row also stands for MPI
// 4's large-count call, whose name ends in _c.

#include <mpi.h>

// clang-format off
#define PAPIARY_DETAIL_MPI_CALLS(call, large) \
  /* Point to point */ \
  large(waits, MPI_Send, 6, to_rank(a1, a2, a3)) \
  large(waits, MPI_Bsend, 6, to_rank(a1, a2, a3)) \
  large(waits, MPI_Rsend, 6, to_rank(a1, a2, a3)) \
  large(waits, MPI_Ssend, 6, to_rank(a1, a2, a3)) \
  large(waits, MPI_Isend, 7, to_rank(a1, a2, a3)) \
  large(waits, MPI_Ibsend, 7, to_rank(a1, a2, a3)) \
  large(waits, MPI_Irsend, 7, to_rank(a1, a2, a3)) \
  large(waits, MPI_Issend, 7, to_rank(a1, a2, a3)) \
  large(waits, MPI_Sendrecv, 12, to_rank(a1, a2, a3)) \
  large(waits, MPI_Sendrecv_replace, 9, to_rank(a1, a2, a3)) \
  large(waits, MPI_Recv, 7, nothing) \
  large(waits, MPI_Irecv, 7, nothing) \
  large(waits, MPI_Mrecv, 5, nothing) \
  large(waits, MPI_Imrecv, 5, nothing) \
  large(waits, MPI_Buffer_detach, 2, nothing) \
  call(waits, MPI_Probe, 4, nothing) \
  call(waits, MPI_Mprobe, 5, nothing) \
  call(polls, MPI_Iprobe, 5, found(*a3)) \
  call(polls, MPI_Improbe, 6, found(*a3)) \
  /* Requests. MPI_Start, MPI_Startall and MPI_Request_free are listed below. */ \
  large(prepares, MPI_Send_init, 7, keep(*a6, rules::to_rank(a1, a2, a3))) \
  large(prepares, MPI_Bsend_init, 7, keep(*a6, rules::to_rank(a1, a2, a3))) \
  large(prepares, MPI_Rsend_init, 7, keep(*a6, rules::to_rank(a1, a2, a3))) \
  large(prepares, MPI_Ssend_init, 7, keep(*a6, rules::to_rank(a1, a2, a3))) \
  large(waits, MPI_Recv_init, 7, nothing) \
  call(waits, MPI_Cancel, 1, nothing) \
  call(waits, MPI_Wait, 2, nothing) \
  call(waits, MPI_Waitall, 3, nothing) \
  call(waits, MPI_Waitany, 4, nothing) \
  call(waits, MPI_Waitsome, 5, nothing) \
  call(polls, MPI_Test, 3, found(*a1)) \
  call(polls, MPI_Testall, 4, found(*a2)) \
  call(polls, MPI_Testany, 5, found(*a3)) \
  call(polls, MPI_Testsome, 5, found(*a2)) \
  call(polls, MPI_Request_get_status, 3, found(*a1)) \
  /* Collective calls */ \
  call(waits, MPI_Barrier, 1, nothing) \
  large(waits, MPI_Bcast, 5, bcast(a1, a2, a3, a4)) \
  large(waits, MPI_Gather, 8, gather(a0, {a1, a2}, {a4, a5}, a6, a7)) \
  large(waits, MPI_Gatherv, 9, gather(a0, {a1, a2}, {a4, a6}, a7, a8)) \
  large(waits, MPI_Scatter, 8, scatter({a1, a2}, a6, a7)) \
  large(waits, MPI_Scatterv, 9, scatter({a1, a3}, a7, a8)) \
  large(waits, MPI_Allgather, 7, allgather(a0, {a1, a2}, {a4, a5}, a6)) \
  large(waits, MPI_Allgatherv, 8, allgather(a0, {a1, a2}, {a4, a6}, a7)) \
  large(waits, MPI_Alltoall, 7, alltoall(a0, {a1, a2}, {a4, a5}, a6)) \
  large(waits, MPI_Alltoallv, 9, alltoall(a0, {a1, a3}, {a5, a7}, a8)) \
  large(waits, MPI_Alltoallw, 9, alltoall(a0, {a1, a3}, {a5, a7}, a8)) \
  large(waits, MPI_Reduce, 7, to_root(a2, a3, a5)) \
  large(waits, MPI_Allreduce, 6, bytes(a2, a3)) \
  large(waits, MPI_Reduce_scatter, 6, to_group({a2, a3}, a5)) \
  large(waits, MPI_Reduce_scatter_block, 6, to_group({a2, a3}, a5)) \
  large(waits, MPI_Scan, 6, bytes(a2, a3)) \
  large(waits, MPI_Exscan, 6, bytes(a2, a3)) \
  large(waits, MPI_Neighbor_allgather, 7, bytes(a1, a2)) \
  large(waits, MPI_Neighbor_allgatherv, 8, bytes(a1, a2)) \
  large(waits, MPI_Neighbor_alltoall, 7, to_neighbours({a1, a2}, a6)) \
  large(waits, MPI_Neighbor_alltoallv, 9, to_neighbours({a1, a3}, a8)) \
  large(waits, MPI_Neighbor_alltoallw, 9, to_neighbours({a1, a3}, a8)) \
  call(waits, MPI_Ibarrier, 2, nothing) \
  large(waits, MPI_Ibcast, 6, bcast(a1, a2, a3, a4)) \
  large(waits, MPI_Igather, 9, gather(a0, {a1, a2}, {a4, a5}, a6, a7)) \
  large(waits, MPI_Igatherv, 10, gather(a0, {a1, a2}, {a4, a6}, a7, a8)) \
  large(waits, MPI_Iscatter, 9, scatter({a1, a2}, a6, a7)) \
  large(waits, MPI_Iscatterv, 10, scatter({a1, a3}, a7, a8)) \
  large(waits, MPI_Iallgather, 8, allgather(a0, {a1, a2}, {a4, a5}, a6)) \
  large(waits, MPI_Iallgatherv, 9, allgather(a0, {a1, a2}, {a4, a6}, a7)) \
  large(waits, MPI_Ialltoall, 8, alltoall(a0, {a1, a2}, {a4, a5}, a6)) \
  large(waits, MPI_Ialltoallv, 10, alltoall(a0, {a1, a3}, {a5, a7}, a8)) \
  large(waits, MPI_Ialltoallw, 10, alltoall(a0, {a1, a3}, {a5, a7}, a8)) \
  large(waits, MPI_Ireduce, 8, to_root(a2, a3, a5)) \
  large(waits, MPI_Iallreduce, 7, bytes(a2, a3)) \
  large(waits, MPI_Ireduce_scatter, 7, to_group({a2, a3}, a5)) \
  large(waits, MPI_Ireduce_scatter_block, 7, to_group({a2, a3}, a5)) \
  large(waits, MPI_Iscan, 7, bytes(a2, a3)) \
  large(waits, MPI_Iexscan, 7, bytes(a2, a3)) \
  large(waits, MPI_Ineighbor_allgather, 8, bytes(a1, a2)) \
  large(waits, MPI_Ineighbor_allgatherv, 9, bytes(a1, a2)) \
  large(waits, MPI_Ineighbor_alltoall, 8, to_neighbours({a1, a2}, a6)) \
  large(waits, MPI_Ineighbor_alltoallv, 10, to_neighbours({a1, a3}, a8)) \
  large(waits, MPI_Ineighbor_alltoallw, 10, to_neighbours({a1, a3}, a8)) \
  /* Communicators */ \
  call(waits, MPI_Comm_dup, 2, nothing) \
  call(waits, MPI_Comm_dup_with_info, 3, nothing) \
  call(waits, MPI_Comm_idup, 3, nothing) \
  call(waits, MPI_Comm_create, 3, nothing) \
  call(waits, MPI_Comm_create_group, 4, nothing) \
  call(waits, MPI_Comm_split, 4, nothing) \
  call(waits, MPI_Comm_split_type, 5, nothing) \
  call(waits, MPI_Comm_set_info, 2, nothing) \
  call(waits, MPI_Comm_free, 1, nothing) \
  call(waits, MPI_Intercomm_create, 6, nothing) \
  call(waits, MPI_Intercomm_merge, 3, nothing) \
  call(waits, MPI_Cart_create, 6, nothing) \
  call(waits, MPI_Cart_sub, 3, nothing) \
  call(waits, MPI_Graph_create, 6, nothing) \
  call(waits, MPI_Dist_graph_create, 9, nothing) \
  call(waits, MPI_Dist_graph_create_adjacent, 10, nothing) \
  call(waits, MPI_Comm_spawn, 8, nothing) \
  call(waits, MPI_Comm_spawn_multiple, 9, nothing) \
  call(waits, MPI_Comm_accept, 5, nothing) \
  call(waits, MPI_Comm_connect, 5, nothing) \
  call(waits, MPI_Comm_disconnect, 1, nothing) \
  call(waits, MPI_Comm_join, 2, nothing) \
  call(waits, MPI_Open_port, 2, nothing) \
  call(waits, MPI_Close_port, 1, nothing) \
  call(waits, MPI_Publish_name, 3, nothing) \
  call(waits, MPI_Unpublish_name, 3, nothing) \
  call(waits, MPI_Lookup_name, 3, nothing) \
  /* Windows */ \
  large(waits, MPI_Win_create, 6, nothing) \
  large(waits, MPI_Win_allocate, 6, nothing) \
  large(waits, MPI_Win_allocate_shared, 6, nothing) \
  call(waits, MPI_Win_create_dynamic, 3, nothing) \
  call(waits, MPI_Win_attach, 3, nothing) \
  call(waits, MPI_Win_detach, 2, nothing) \
  call(waits, MPI_Win_set_info, 2, nothing) \
  call(waits, MPI_Win_free, 1, nothing) \
  large(waits, MPI_Put, 8, to_rank(a1, a2, a3)) \
  large(waits, MPI_Rput, 9, to_rank(a1, a2, a3)) \
  large(waits, MPI_Accumulate, 9, to_rank(a1, a2, a3)) \
  large(waits, MPI_Raccumulate, 10, to_rank(a1, a2, a3)) \
  large(waits, MPI_Get, 8, nothing) \
  large(waits, MPI_Rget, 9, nothing) \
  large(waits, MPI_Get_accumulate, 12, fetch(a1, a2, a6, a10)) \
  large(waits, MPI_Rget_accumulate, 13, fetch(a1, a2, a6, a10)) \
  call(waits, MPI_Fetch_and_op, 7, fetch(1, a2, a3, a5)) \
  call(waits, MPI_Compare_and_swap, 7, to_rank(2, a3, a4)) \
  call(waits, MPI_Win_fence, 2, nothing) \
  call(waits, MPI_Win_start, 3, nothing) \
  call(waits, MPI_Win_complete, 1, nothing) \
  call(waits, MPI_Win_post, 3, nothing) \
  call(waits, MPI_Win_wait, 1, nothing) \
  call(polls, MPI_Win_test, 2, found(*a1)) \
  call(waits, MPI_Win_lock, 4, nothing) \
  call(waits, MPI_Win_lock_all, 2, nothing) \
  call(waits, MPI_Win_unlock, 2, nothing) \
  call(waits, MPI_Win_unlock_all, 1, nothing) \
  call(waits, MPI_Win_flush, 2, nothing) \
  call(waits, MPI_Win_flush_all, 1, nothing) \
  call(waits, MPI_Win_flush_local, 2, nothing) \
  call(waits, MPI_Win_flush_local_all, 1, nothing) \
  call(waits, MPI_Win_sync, 1, nothing)

// MPICH can be built without MPI-IO.
#if defined(MPICH_VERSION) && !defined(MPI_ABI_VERSION) && !defined(MPI_MODE_RDONLY)
#define PAPIARY_DETAIL_MPI_FILE_CALLS(call, large)
#else
#define PAPIARY_DETAIL_MPI_FILE_CALLS(call, large) \
  call(files, MPI_File_open, 5, nothing) \
  call(files, MPI_File_close, 1, nothing) \
  call(files, MPI_File_delete, 2, nothing) \
  call(files, MPI_File_set_size, 2, nothing) \
  call(files, MPI_File_preallocate, 2, nothing) \
  call(files, MPI_File_get_size, 2, nothing) \
  call(files, MPI_File_set_info, 2, nothing) \
  call(files, MPI_File_set_view, 6, nothing) \
  call(files, MPI_File_set_atomicity, 2, nothing) \
  call(files, MPI_File_sync, 1, nothing) \
  call(files, MPI_File_seek, 3, nothing) \
  call(files, MPI_File_seek_shared, 3, nothing) \
  call(files, MPI_File_get_position_shared, 2, nothing) \
  large(files, MPI_File_read, 5, nothing) \
  large(files, MPI_File_read_all, 5, nothing) \
  large(files, MPI_File_read_shared, 5, nothing) \
  large(files, MPI_File_read_ordered, 5, nothing) \
  large(files, MPI_File_read_at, 6, nothing) \
  large(files, MPI_File_read_at_all, 6, nothing) \
  large(files, MPI_File_iread, 5, nothing) \
  large(files, MPI_File_iread_all, 5, nothing) \
  large(files, MPI_File_iread_shared, 5, nothing) \
  large(files, MPI_File_iread_at, 6, nothing) \
  large(files, MPI_File_iread_at_all, 6, nothing) \
  large(files, MPI_File_read_all_begin, 4, nothing) \
  large(files, MPI_File_read_ordered_begin, 4, nothing) \
  large(files, MPI_File_read_at_all_begin, 5, nothing) \
  call(files, MPI_File_read_all_end, 3, nothing) \
  call(files, MPI_File_read_ordered_end, 3, nothing) \
  call(files, MPI_File_read_at_all_end, 3, nothing) \
  large(files, MPI_File_write, 5, bytes(a2, a3)) \
  large(files, MPI_File_write_all, 5, bytes(a2, a3)) \
  large(files, MPI_File_write_shared, 5, bytes(a2, a3)) \
  large(files, MPI_File_write_ordered, 5, bytes(a2, a3)) \
  large(files, MPI_File_write_at, 6, bytes(a3, a4)) \
  large(files, MPI_File_write_at_all, 6, bytes(a3, a4)) \
  large(files, MPI_File_iwrite, 5, bytes(a2, a3)) \
  large(files, MPI_File_iwrite_all, 5, bytes(a2, a3)) \
  large(files, MPI_File_iwrite_shared, 5, bytes(a2, a3)) \
  large(files, MPI_File_iwrite_at, 6, bytes(a3, a4)) \
  large(files, MPI_File_iwrite_at_all, 6, bytes(a3, a4)) \
  large(files, MPI_File_write_all_begin, 4, bytes(a2, a3)) \
  large(files, MPI_File_write_ordered_begin, 4, bytes(a2, a3)) \
  large(files, MPI_File_write_at_all_begin, 5, bytes(a3, a4)) \
  call(files, MPI_File_write_all_end, 3, nothing) \
  call(files, MPI_File_write_ordered_end, 3, nothing) \
  call(files, MPI_File_write_at_all_end, 3, nothing)
#endif

// Open MPI 5 has these calls, although it says that it is MPI 3.1.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define PAPIARY_DETAIL_MPI_4_CALLS(call, large) \
  large(waits, MPI_Isendrecv, 12, to_rank(a1, a2, a3)) \
  large(waits, MPI_Isendrecv_replace, 9, to_rank(a1, a2, a3)) \
  call(prepares, MPI_Psend_init, 9, keep(*a8, rules::to_rank(MPI_Count{a1} * a2, a3, a4))) \
  call(waits, MPI_Precv_init, 9, nothing) \
  call(waits, MPI_Pready, 2, nothing) \
  call(waits, MPI_Pready_range, 3, nothing) \
  call(waits, MPI_Pready_list, 3, nothing) \
  call(polls, MPI_Parrived, 3, found(*a2)) \
  call(waits, MPI_Barrier_init, 3, nothing) \
  large(prepares, MPI_Bcast_init, 7, keep(*a6, rules::bcast(a1, a2, a3, a4))) \
  large(prepares, MPI_Gather_init, 10, keep(*a9, rules::gather(a0, {a1, a2}, {a4, a5}, a6, a7))) \
  large(prepares, MPI_Gatherv_init, 11, keep(*a10, rules::gather(a0, {a1, a2}, {a4, a6}, a7, a8))) \
  large(prepares, MPI_Scatter_init, 10, keep(*a9, rules::scatter({a1, a2}, a6, a7))) \
  large(prepares, MPI_Scatterv_init, 11, keep(*a10, rules::scatter({a1, a3}, a7, a8))) \
  large(prepares, MPI_Allgather_init, 9, keep(*a8, rules::allgather(a0, {a1, a2}, {a4, a5}, a6))) \
  large(prepares, MPI_Allgatherv_init, 10, keep(*a9, rules::allgather(a0, {a1, a2}, {a4, a6}, a7))) \
  large(prepares, MPI_Alltoall_init, 9, keep(*a8, rules::alltoall(a0, {a1, a2}, {a4, a5}, a6))) \
  large(prepares, MPI_Alltoallv_init, 11, keep(*a10, rules::alltoall(a0, {a1, a3}, {a5, a7}, a8))) \
  large(prepares, MPI_Alltoallw_init, 11, keep(*a10, rules::alltoall(a0, {a1, a3}, {a5, a7}, a8))) \
  large(prepares, MPI_Reduce_init, 9, keep(*a8, rules::to_root(a2, a3, a5))) \
  large(prepares, MPI_Allreduce_init, 8, keep(*a7, rules::bytes(a2, a3))) \
  large(prepares, MPI_Reduce_scatter_init, 8, keep(*a7, rules::to_group({a2, a3}, a5))) \
  large(prepares, MPI_Reduce_scatter_block_init, 8, keep(*a7, rules::to_group({a2, a3}, a5))) \
  large(prepares, MPI_Scan_init, 8, keep(*a7, rules::bytes(a2, a3))) \
  large(prepares, MPI_Exscan_init, 8, keep(*a7, rules::bytes(a2, a3))) \
  large(prepares, MPI_Neighbor_allgather_init, 9, keep(*a8, rules::bytes(a1, a2))) \
  large(prepares, MPI_Neighbor_allgatherv_init, 10, keep(*a9, rules::bytes(a1, a2))) \
  large(prepares, MPI_Neighbor_alltoall_init, 9, keep(*a8, rules::to_neighbours({a1, a2}, a6))) \
  large(prepares, MPI_Neighbor_alltoallv_init, 11, keep(*a10, rules::to_neighbours({a1, a3}, a8))) \
  large(prepares, MPI_Neighbor_alltoallw_init, 11, keep(*a10, rules::to_neighbours({a1, a3}, a8))) \
  call(waits, MPI_Comm_idup_with_info, 4, nothing) \
  call(waits, MPI_Comm_create_from_group, 5, nothing) \
  call(waits, MPI_Intercomm_create_from_groups, 8, nothing)
#else
#define PAPIARY_DETAIL_MPI_4_CALLS(call, large)
#endif
// clang-format on

#if MPI_VERSION >= 4
#define PAPIARY_DETAIL_WITH_LARGE(each, role, call, ...) \
  each(role, call, __VA_ARGS__) each(role, call##_c, __VA_ARGS__)
#else
#define PAPIARY_DETAIL_WITH_LARGE(each, ...) each(__VA_ARGS__)
#endif

// All rows. `large` is a macro that gives its arguments to PAPIARY_DETAIL_WITH_LARGE, after `call`.
#define PAPIARY_DETAIL_ALL_MPI_CALLS(call, large) \
  PAPIARY_DETAIL_MPI_CALLS(call, large)           \
  PAPIARY_DETAIL_MPI_FILE_CALLS(call, large) PAPIARY_DETAIL_MPI_4_CALLS(call, large)

// The calls whose wrappers in mpi_wrappers.hpp follow no rule, as rows.
#define PAPIARY_DETAIL_REQUEST_CALLS(call) \
  call(waits, MPI_Start, 1, ) call(waits, MPI_Startall, 2, ) call(waits, MPI_Request_free, 1, )

// Lists of a call's parameters or arguments: `each(call, 0), each(call, 1)` and so on.
#define PAPIARY_DETAIL_LIST_1(each, call) each(call, 0)
#define PAPIARY_DETAIL_LIST_2(each, call) PAPIARY_DETAIL_LIST_1(each, call), each(call, 1)
#define PAPIARY_DETAIL_LIST_3(each, call) PAPIARY_DETAIL_LIST_2(each, call), each(call, 2)
#define PAPIARY_DETAIL_LIST_4(each, call) PAPIARY_DETAIL_LIST_3(each, call), each(call, 3)
#define PAPIARY_DETAIL_LIST_5(each, call) PAPIARY_DETAIL_LIST_4(each, call), each(call, 4)
#define PAPIARY_DETAIL_LIST_6(each, call) PAPIARY_DETAIL_LIST_5(each, call), each(call, 5)
#define PAPIARY_DETAIL_LIST_7(each, call) PAPIARY_DETAIL_LIST_6(each, call), each(call, 6)
#define PAPIARY_DETAIL_LIST_8(each, call) PAPIARY_DETAIL_LIST_7(each, call), each(call, 7)
#define PAPIARY_DETAIL_LIST_9(each, call) PAPIARY_DETAIL_LIST_8(each, call), each(call, 8)
#define PAPIARY_DETAIL_LIST_10(each, call) PAPIARY_DETAIL_LIST_9(each, call), each(call, 9)
#define PAPIARY_DETAIL_LIST_11(each, call) PAPIARY_DETAIL_LIST_10(each, call), each(call, 10)
#define PAPIARY_DETAIL_LIST_12(each, call) PAPIARY_DETAIL_LIST_11(each, call), each(call, 11)
#define PAPIARY_DETAIL_LIST_13(each, call) PAPIARY_DETAIL_LIST_12(each, call), each(call, 12)
#define PAPIARY_DETAIL_ARGUMENT(call, i) a##i
