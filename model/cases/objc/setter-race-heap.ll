; Compiled from setter-race-heap.m (bcc8e4d21f26f2cc), so that it needs no Clang.
; expect: over-release | use-after-free | sentinel-read
; ModuleID = 'setter-race-heap.m'
source_filename = "setter-race-heap.m"
target datalayout = "e-m:o-i64:64-i128:128-n32:64-S128"
target triple = "arm64-apple-ios13.0.0"

%0 = type opaque
%1 = type opaque
%2 = type opaque
%struct._objc_cache = type opaque
%struct._class_t = type { %struct._class_t*, %struct._class_t*, %struct._objc_cache*, i8* (i8*, i8*)**, %struct._class_ro_t* }
%struct._class_ro_t = type { i32, i32, i32, i8*, i8*, %struct.__method_list_t*, %struct._objc_protocol_list*, %struct._ivar_list_t*, i8*, %struct._prop_list_t* }
%struct.__method_list_t = type { i32, i32, [0 x %struct._objc_method] }
%struct._objc_method = type { i8*, i8*, i8* }
%struct._objc_protocol_list = type { i64, [0 x %struct._protocol_t*] }
%struct._protocol_t = type { i8*, i8*, %struct._objc_protocol_list*, %struct.__method_list_t*, %struct.__method_list_t*, %struct.__method_list_t*, %struct.__method_list_t*, %struct._prop_list_t*, i32, i32, i8**, i8*, %struct._prop_list_t* }
%struct._ivar_list_t = type { i32, i32, [0 x %struct._ivar_t] }
%struct._ivar_t = type { i32*, i8*, i8*, i32, i32 }
%struct._prop_list_t = type { i32, i32, [0 x %struct._prop_t] }
%struct._prop_t = type { i8*, i8* }
%struct.__NSConstantString_tag = type { i32*, i32, i8*, i64 }
%struct.__block_descriptor = type { i64, i64 }

@_objc_empty_cache = external global %struct._objc_cache
@"OBJC_METACLASS_$_NSObject" = external global %struct._class_t
@OBJC_CLASS_NAME_ = private unnamed_addr constant [9 x i8] c"Customer\00", section "__TEXT,__objc_classname,cstring_literals", align 1
@"_OBJC_METACLASS_RO_$_Customer" = internal global %struct._class_ro_t { i32 389, i32 40, i32 40, i8* null, i8* getelementptr inbounds ([9 x i8], [9 x i8]* @OBJC_CLASS_NAME_, i32 0, i32 0), %struct.__method_list_t* null, %struct._objc_protocol_list* null, %struct._ivar_list_t* null, i8* null, %struct._prop_list_t* null }, section "__DATA, __objc_const", align 8
@"OBJC_METACLASS_$_Customer" = global %struct._class_t { %struct._class_t* @"OBJC_METACLASS_$_NSObject", %struct._class_t* @"OBJC_METACLASS_$_NSObject", %struct._objc_cache* @_objc_empty_cache, i8* (i8*, i8*)** null, %struct._class_ro_t* @"_OBJC_METACLASS_RO_$_Customer" }, section "__DATA, __objc_data", align 8
@"OBJC_CLASS_$_NSObject" = external global %struct._class_t
@OBJC_CLASS_NAME_.1 = private unnamed_addr constant [2 x i8] c"\01\00", section "__TEXT,__objc_classname,cstring_literals", align 1
@OBJC_METH_VAR_NAME_ = private unnamed_addr constant [5 x i8] c"name\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@OBJC_METH_VAR_TYPE_ = private unnamed_addr constant [8 x i8] c"@16@0:8\00", section "__TEXT,__objc_methtype,cstring_literals", align 1
@OBJC_METH_VAR_NAME_.2 = private unnamed_addr constant [9 x i8] c"setName:\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@OBJC_METH_VAR_TYPE_.3 = private unnamed_addr constant [11 x i8] c"v24@0:8@16\00", section "__TEXT,__objc_methtype,cstring_literals", align 1
@OBJC_METH_VAR_NAME_.4 = private unnamed_addr constant [14 x i8] c".cxx_destruct\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@OBJC_METH_VAR_TYPE_.5 = private unnamed_addr constant [8 x i8] c"v16@0:8\00", section "__TEXT,__objc_methtype,cstring_literals", align 1
@"_OBJC_$_INSTANCE_METHODS_Customer" = internal global { i32, i32, [3 x %struct._objc_method] } { i32 24, i32 3, [3 x %struct._objc_method] [%struct._objc_method { i8* getelementptr inbounds ([5 x i8], [5 x i8]* @OBJC_METH_VAR_NAME_, i32 0, i32 0), i8* getelementptr inbounds ([8 x i8], [8 x i8]* @OBJC_METH_VAR_TYPE_, i32 0, i32 0), i8* bitcast (%0* (%1*, i8*)* @"\01-[Customer name]" to i8*) }, %struct._objc_method { i8* getelementptr inbounds ([9 x i8], [9 x i8]* @OBJC_METH_VAR_NAME_.2, i32 0, i32 0), i8* getelementptr inbounds ([11 x i8], [11 x i8]* @OBJC_METH_VAR_TYPE_.3, i32 0, i32 0), i8* bitcast (void (%1*, i8*, %0*)* @"\01-[Customer setName:]" to i8*) }, %struct._objc_method { i8* getelementptr inbounds ([14 x i8], [14 x i8]* @OBJC_METH_VAR_NAME_.4, i32 0, i32 0), i8* getelementptr inbounds ([8 x i8], [8 x i8]* @OBJC_METH_VAR_TYPE_.5, i32 0, i32 0), i8* bitcast (void (%1*, i8*)* @"\01-[Customer .cxx_destruct]" to i8*) }] }, section "__DATA, __objc_const", align 8
@"OBJC_IVAR_$_Customer._name" = hidden constant i32 8, section "__DATA, __objc_ivar", align 4
@OBJC_METH_VAR_NAME_.6 = private unnamed_addr constant [6 x i8] c"_name\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@OBJC_METH_VAR_TYPE_.7 = private unnamed_addr constant [12 x i8] c"@\22NSString\22\00", section "__TEXT,__objc_methtype,cstring_literals", align 1
@"_OBJC_$_INSTANCE_VARIABLES_Customer" = internal global { i32, i32, [1 x %struct._ivar_t] } { i32 32, i32 1, [1 x %struct._ivar_t] [%struct._ivar_t { i32* @"OBJC_IVAR_$_Customer._name", i8* getelementptr inbounds ([6 x i8], [6 x i8]* @OBJC_METH_VAR_NAME_.6, i32 0, i32 0), i8* getelementptr inbounds ([12 x i8], [12 x i8]* @OBJC_METH_VAR_TYPE_.7, i32 0, i32 0), i32 3, i32 8 }] }, section "__DATA, __objc_const", align 8
@OBJC_PROP_NAME_ATTR_ = private unnamed_addr constant [5 x i8] c"name\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@OBJC_PROP_NAME_ATTR_.8 = private unnamed_addr constant [24 x i8] c"T@\22NSString\22,&,N,V_name\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@"_OBJC_$_PROP_LIST_Customer" = internal global { i32, i32, [1 x %struct._prop_t] } { i32 16, i32 1, [1 x %struct._prop_t] [%struct._prop_t { i8* getelementptr inbounds ([5 x i8], [5 x i8]* @OBJC_PROP_NAME_ATTR_, i32 0, i32 0), i8* getelementptr inbounds ([24 x i8], [24 x i8]* @OBJC_PROP_NAME_ATTR_.8, i32 0, i32 0) }] }, section "__DATA, __objc_const", align 8
@"_OBJC_CLASS_RO_$_Customer" = internal global %struct._class_ro_t { i32 388, i32 8, i32 16, i8* getelementptr inbounds ([2 x i8], [2 x i8]* @OBJC_CLASS_NAME_.1, i32 0, i32 0), i8* getelementptr inbounds ([9 x i8], [9 x i8]* @OBJC_CLASS_NAME_, i32 0, i32 0), %struct.__method_list_t* bitcast ({ i32, i32, [3 x %struct._objc_method] }* @"_OBJC_$_INSTANCE_METHODS_Customer" to %struct.__method_list_t*), %struct._objc_protocol_list* null, %struct._ivar_list_t* bitcast ({ i32, i32, [1 x %struct._ivar_t] }* @"_OBJC_$_INSTANCE_VARIABLES_Customer" to %struct._ivar_list_t*), i8* null, %struct._prop_list_t* bitcast ({ i32, i32, [1 x %struct._prop_t] }* @"_OBJC_$_PROP_LIST_Customer" to %struct._prop_list_t*) }, section "__DATA, __objc_const", align 8
@"OBJC_CLASS_$_Customer" = global %struct._class_t { %struct._class_t* @"OBJC_METACLASS_$_Customer", %struct._class_t* @"OBJC_CLASS_$_NSObject", %struct._objc_cache* @_objc_empty_cache, i8* (i8*, i8*)** null, %struct._class_ro_t* @"_OBJC_CLASS_RO_$_Customer" }, section "__DATA, __objc_data", align 8
@"OBJC_CLASSLIST_REFERENCES_$_" = internal global %struct._class_t* @"OBJC_CLASS_$_Customer", section "__DATA,__objc_classrefs,regular,no_dead_strip", align 8
@"OBJC_CLASS_$_NSString" = external global %struct._class_t
@"OBJC_CLASSLIST_REFERENCES_$_.9" = internal global %struct._class_t* @"OBJC_CLASS_$_NSString", section "__DATA,__objc_classrefs,regular,no_dead_strip", align 8
@__CFConstantStringClassReference = external global [0 x i32]
@.str = private unnamed_addr constant [20 x i8] c"initial customer %d\00", section "__TEXT,__cstring,cstring_literals", align 1
@_unnamed_cfstring_ = private global %struct.__NSConstantString_tag { i32* getelementptr inbounds ([0 x i32], [0 x i32]* @__CFConstantStringClassReference, i32 0, i32 0), i32 1992, i8* getelementptr inbounds ([20 x i8], [20 x i8]* @.str, i32 0, i32 0), i64 19 }, section "__DATA,__cfstring", align 8 #0
@OBJC_METH_VAR_NAME_.10 = private unnamed_addr constant [18 x i8] c"stringWithFormat:\00", section "__TEXT,__objc_methname,cstring_literals", align 1
@OBJC_SELECTOR_REFERENCES_ = internal externally_initialized global i8* getelementptr inbounds ([18 x i8], [18 x i8]* @OBJC_METH_VAR_NAME_.10, i32 0, i32 0), section "__DATA,__objc_selrefs,literal_pointers,no_dead_strip", align 8
@OBJC_SELECTOR_REFERENCES_.11 = internal externally_initialized global i8* getelementptr inbounds ([9 x i8], [9 x i8]* @OBJC_METH_VAR_NAME_.2, i32 0, i32 0), section "__DATA,__objc_selrefs,literal_pointers,no_dead_strip", align 8
@.str.12 = private unnamed_addr constant [19 x i8] c"customer number %d\00", section "__TEXT,__cstring,cstring_literals", align 1
@_unnamed_cfstring_.13 = private global %struct.__NSConstantString_tag { i32* getelementptr inbounds ([0 x i32], [0 x i32]* @__CFConstantStringClassReference, i32 0, i32 0), i32 1992, i8* getelementptr inbounds ([19 x i8], [19 x i8]* @.str.12, i32 0, i32 0), i64 18 }, section "__DATA,__cfstring", align 8 #0
@_NSConcreteStackBlock = external global i8*
@.str.14 = private unnamed_addr constant [6 x i8] c"v8@?0\00", align 1
@"__block_descriptor_44_e8_32s_e5_v8\01?0l" = linkonce_odr hidden unnamed_addr constant { i64, i64, i8*, i8*, i8*, i64 } { i64 0, i64 44, i8* bitcast (void (i8*, i8*)* @__copy_helper_block_e8_32s to i8*), i8* bitcast (void (i8*)* @__destroy_helper_block_e8_32s to i8*), i8* getelementptr inbounds ([6 x i8], [6 x i8]* @.str.14, i32 0, i32 0), i64 256 }, align 8
@.str.15 = private unnamed_addr constant [22 x i8] c"submitted 1000 blocks\00", section "__TEXT,__cstring,cstring_literals", align 1
@_unnamed_cfstring_.16 = private global %struct.__NSConstantString_tag { i32* getelementptr inbounds ([0 x i32], [0 x i32]* @__CFConstantStringClassReference, i32 0, i32 0), i32 1992, i8* getelementptr inbounds ([22 x i8], [22 x i8]* @.str.15, i32 0, i32 0), i64 21 }, section "__DATA,__cfstring", align 8 #0
@"OBJC_LABEL_CLASS_$" = private global [1 x i8*] [i8* bitcast (%struct._class_t* @"OBJC_CLASS_$_Customer" to i8*)], section "__DATA,__objc_classlist,regular,no_dead_strip", align 8
@llvm.compiler.used = appending global [21 x i8*] [i8* getelementptr inbounds ([9 x i8], [9 x i8]* @OBJC_CLASS_NAME_, i32 0, i32 0), i8* getelementptr inbounds ([2 x i8], [2 x i8]* @OBJC_CLASS_NAME_.1, i32 0, i32 0), i8* getelementptr inbounds ([5 x i8], [5 x i8]* @OBJC_METH_VAR_NAME_, i32 0, i32 0), i8* getelementptr inbounds ([8 x i8], [8 x i8]* @OBJC_METH_VAR_TYPE_, i32 0, i32 0), i8* getelementptr inbounds ([9 x i8], [9 x i8]* @OBJC_METH_VAR_NAME_.2, i32 0, i32 0), i8* getelementptr inbounds ([11 x i8], [11 x i8]* @OBJC_METH_VAR_TYPE_.3, i32 0, i32 0), i8* getelementptr inbounds ([14 x i8], [14 x i8]* @OBJC_METH_VAR_NAME_.4, i32 0, i32 0), i8* getelementptr inbounds ([8 x i8], [8 x i8]* @OBJC_METH_VAR_TYPE_.5, i32 0, i32 0), i8* bitcast ({ i32, i32, [3 x %struct._objc_method] }* @"_OBJC_$_INSTANCE_METHODS_Customer" to i8*), i8* getelementptr inbounds ([6 x i8], [6 x i8]* @OBJC_METH_VAR_NAME_.6, i32 0, i32 0), i8* getelementptr inbounds ([12 x i8], [12 x i8]* @OBJC_METH_VAR_TYPE_.7, i32 0, i32 0), i8* bitcast ({ i32, i32, [1 x %struct._ivar_t] }* @"_OBJC_$_INSTANCE_VARIABLES_Customer" to i8*), i8* getelementptr inbounds ([5 x i8], [5 x i8]* @OBJC_PROP_NAME_ATTR_, i32 0, i32 0), i8* getelementptr inbounds ([24 x i8], [24 x i8]* @OBJC_PROP_NAME_ATTR_.8, i32 0, i32 0), i8* bitcast ({ i32, i32, [1 x %struct._prop_t] }* @"_OBJC_$_PROP_LIST_Customer" to i8*), i8* bitcast (%struct._class_t** @"OBJC_CLASSLIST_REFERENCES_$_" to i8*), i8* bitcast (%struct._class_t** @"OBJC_CLASSLIST_REFERENCES_$_.9" to i8*), i8* getelementptr inbounds ([18 x i8], [18 x i8]* @OBJC_METH_VAR_NAME_.10, i32 0, i32 0), i8* bitcast (i8** @OBJC_SELECTOR_REFERENCES_ to i8*), i8* bitcast (i8** @OBJC_SELECTOR_REFERENCES_.11 to i8*), i8* bitcast ([1 x i8*]* @"OBJC_LABEL_CLASS_$" to i8*)], section "llvm.metadata"

; Function Attrs: noinline optnone uwtable
define internal %0* @"\01-[Customer name]"(%1* noundef %self, i8* noundef %_cmd) #1 !dbg !66 {
entry:
  %self.addr = alloca %1*, align 8
  %_cmd.addr = alloca i8*, align 8
  store %1* %self, %1** %self.addr, align 8
  call void @llvm.dbg.declare(metadata %1** %self.addr, metadata !75, metadata !DIExpression()), !dbg !77
  store i8* %_cmd, i8** %_cmd.addr, align 8
  call void @llvm.dbg.declare(metadata i8** %_cmd.addr, metadata !78, metadata !DIExpression()), !dbg !77
  %0 = load %1*, %1** %self.addr, align 8, !dbg !80
  %1 = bitcast %1* %0 to i8*, !dbg !80
  %add.ptr = getelementptr inbounds i8, i8* %1, i64 8, !dbg !80
  %2 = bitcast i8* %add.ptr to %0**, !dbg !80
  %3 = load %0*, %0** %2, align 8, !dbg !80
  ret %0* %3, !dbg !80
}

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.declare(metadata, metadata, metadata) #2

; Function Attrs: noinline optnone uwtable
define internal void @"\01-[Customer setName:]"(%1* noundef %self, i8* noundef %_cmd, %0* noundef %name) #1 !dbg !81 {
entry:
  %self.addr = alloca %1*, align 8
  %_cmd.addr = alloca i8*, align 8
  %name.addr = alloca %0*, align 8
  store %1* %self, %1** %self.addr, align 8
  call void @llvm.dbg.declare(metadata %1** %self.addr, metadata !84, metadata !DIExpression()), !dbg !85
  store i8* %_cmd, i8** %_cmd.addr, align 8
  call void @llvm.dbg.declare(metadata i8** %_cmd.addr, metadata !86, metadata !DIExpression()), !dbg !85
  store %0* %name, %0** %name.addr, align 8
  call void @llvm.dbg.declare(metadata %0** %name.addr, metadata !87, metadata !DIExpression()), !dbg !85
  %0 = load %0*, %0** %name.addr, align 8, !dbg !85
  %1 = load %1*, %1** %self.addr, align 8, !dbg !85
  %2 = bitcast %1* %1 to i8*, !dbg !85
  %add.ptr = getelementptr inbounds i8, i8* %2, i64 8, !dbg !85
  %3 = bitcast i8* %add.ptr to %0**, !dbg !85
  %4 = bitcast %0** %3 to i8**, !dbg !85
  %5 = bitcast %0* %0 to i8*, !dbg !85
  call void @llvm.objc.storeStrong(i8** %4, i8* %5) #3, !dbg !85
  ret void, !dbg !88
}

; Function Attrs: nounwind
declare void @llvm.objc.storeStrong(i8**, i8*) #3

; Function Attrs: noinline optnone uwtable
define internal void @"\01-[Customer .cxx_destruct]"(%1* noundef %self, i8* noundef %_cmd) #1 !dbg !89 {
entry:
  %self.addr = alloca %1*, align 8
  %_cmd.addr = alloca i8*, align 8
  store %1* %self, %1** %self.addr, align 8
  call void @llvm.dbg.declare(metadata %1** %self.addr, metadata !92, metadata !DIExpression()), !dbg !93
  store i8* %_cmd, i8** %_cmd.addr, align 8
  call void @llvm.dbg.declare(metadata i8** %_cmd.addr, metadata !94, metadata !DIExpression()), !dbg !93
  %0 = load %1*, %1** %self.addr, align 8, !dbg !95
  %1 = bitcast %1* %0 to i8*, !dbg !95
  %add.ptr = getelementptr inbounds i8, i8* %1, i64 8, !dbg !95
  %2 = bitcast i8* %add.ptr to %0**, !dbg !95
  %3 = bitcast %0** %2 to i8**, !dbg !95
  call void @llvm.objc.storeStrong(i8** %3, i8* null) #3, !dbg !95
  ret void, !dbg !95
}

; Function Attrs: noinline optnone uwtable
define i32 @main() #1 !dbg !96 {
entry:
  %retval = alloca i32, align 4
  %customer = alloca %1*, align 8
  %queue = alloca %2*, align 8
  %index = alloca i32, align 4
  %block = alloca <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, align 8
  store i32 0, i32* %retval, align 4
  %0 = call i8* @llvm.objc.autoreleasePoolPush() #3, !dbg !99
  %1 = bitcast %1** %customer to i8*, !dbg !100
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %1) #3, !dbg !100
  call void @llvm.dbg.declare(metadata %1** %customer, metadata !102, metadata !DIExpression()), !dbg !103
  %2 = load %struct._class_t*, %struct._class_t** @"OBJC_CLASSLIST_REFERENCES_$_", align 8, !dbg !104
  %3 = bitcast %struct._class_t* %2 to i8*, !dbg !104
  %4 = call i8* @objc_alloc_init(i8* %3), !dbg !104
  %5 = bitcast i8* %4 to %1*, !dbg !104
  store %1* %5, %1** %customer, align 8, !dbg !103
  %6 = load %struct._class_t*, %struct._class_t** @"OBJC_CLASSLIST_REFERENCES_$_.9", align 8, !dbg !105
  %7 = bitcast %struct._class_t* %6 to i8*, !dbg !105
  %8 = load i8*, i8** @OBJC_SELECTOR_REFERENCES_, align 8, !dbg !105, !invariant.load !74
  %call = call i8* (i8*, i8*, %0*, ...) bitcast (i8* (i8*, i8*, ...)* @objc_msgSend to i8* (i8*, i8*, %0*, ...)*)(i8* noundef %7, i8* noundef %8, %0* noundef bitcast (%struct.__NSConstantString_tag* @_unnamed_cfstring_ to %0*), i32 noundef 0), !dbg !105
  call void asm sideeffect "mov\09fp, fp\09\09// marker for objc_retainAutoreleaseReturnValue", ""(), !dbg !105
  %9 = call i8* @llvm.objc.retainAutoreleasedReturnValue(i8* %call) #3, !dbg !105
  %10 = bitcast i8* %9 to %0*, !dbg !105
  %11 = load %1*, %1** %customer, align 8, !dbg !106
  %12 = bitcast %1* %11 to i8*, !dbg !107
  %13 = load i8*, i8** @OBJC_SELECTOR_REFERENCES_.11, align 8, !dbg !107, !invariant.load !74
  call void bitcast (i8* (i8*, i8*, ...)* @objc_msgSend to void (i8*, i8*, %0*)*)(i8* noundef %12, i8* noundef %13, %0* noundef %10), !dbg !107
  %14 = bitcast %0* %10 to i8*, !dbg !106
  call void @llvm.objc.release(i8* %14) #3, !dbg !106, !clang.imprecise_release !74
  %15 = bitcast %2** %queue to i8*, !dbg !108
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %15) #3, !dbg !108
  call void @llvm.dbg.declare(metadata %2** %queue, metadata !109, metadata !DIExpression()), !dbg !113
  %call1 = call %2* @dispatch_get_global_queue(i64 noundef 0, i64 noundef 0), !dbg !114
  call void asm sideeffect "mov\09fp, fp\09\09// marker for objc_retainAutoreleaseReturnValue", ""(), !dbg !113
  %16 = bitcast %2* %call1 to i8*, !dbg !113
  %17 = call i8* @llvm.objc.retainAutoreleasedReturnValue(i8* %16) #3, !dbg !113
  %18 = bitcast i8* %17 to %2*, !dbg !113
  store %2* %18, %2** %queue, align 8, !dbg !113
  %19 = bitcast i32* %index to i8*, !dbg !115
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %19) #3, !dbg !115
  call void @llvm.dbg.declare(metadata i32* %index, metadata !117, metadata !DIExpression()), !dbg !118
  store i32 0, i32* %index, align 4, !dbg !118
  br label %for.cond, !dbg !115

for.cond:                                         ; preds = %for.inc, %entry
  %20 = load i32, i32* %index, align 4, !dbg !119
  %cmp = icmp slt i32 %20, 1000, !dbg !121
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !122

for.cond.cleanup:                                 ; preds = %for.cond
  %21 = bitcast i32* %index to i8*, !dbg !123
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %21) #3, !dbg !123
  br label %for.end

for.body:                                         ; preds = %for.cond
  %22 = load %2*, %2** %queue, align 8, !dbg !124
  %block.isa = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 0, !dbg !126
  store i8* bitcast (i8** @_NSConcreteStackBlock to i8*), i8** %block.isa, align 8, !dbg !126
  %block.flags = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 1, !dbg !126
  store i32 -1040187392, i32* %block.flags, align 8, !dbg !126
  %block.reserved = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 2, !dbg !126
  store i32 0, i32* %block.reserved, align 4, !dbg !126
  %block.invoke = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 3, !dbg !126
  store i8* bitcast (void (i8*)* @__main_block_invoke to i8*), i8** %block.invoke, align 8, !dbg !126
  %block.descriptor = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 4, !dbg !126
  store %struct.__block_descriptor* bitcast ({ i64, i64, i8*, i8*, i8*, i64 }* @"__block_descriptor_44_e8_32s_e5_v8\01?0l" to %struct.__block_descriptor*), %struct.__block_descriptor** %block.descriptor, align 8, !dbg !126
  %block.captured = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 5, !dbg !126
  %23 = load %1*, %1** %customer, align 8, !dbg !126
  %24 = bitcast %1* %23 to i8*, !dbg !126
  %25 = call i8* @llvm.objc.retain(i8* %24) #3, !dbg !126
  %26 = bitcast i8* %25 to %1*, !dbg !126
  store %1* %26, %1** %block.captured, align 8, !dbg !126
  %block.captured2 = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 6, !dbg !126
  %27 = load i32, i32* %index, align 4, !dbg !127
  store i32 %27, i32* %block.captured2, align 8, !dbg !126
  %28 = bitcast <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block to void ()*, !dbg !126
  call void @dispatch_async(%2* noundef %22, void ()* noundef %28), !dbg !128
  %29 = bitcast %1** %block.captured to i8**, !dbg !129
  call void @llvm.objc.storeStrong(i8** %29, i8* null) #3, !dbg !129
  br label %for.inc, !dbg !130

for.inc:                                          ; preds = %for.body
  %30 = load i32, i32* %index, align 4, !dbg !131
  %inc = add nsw i32 %30, 1, !dbg !131
  store i32 %inc, i32* %index, align 4, !dbg !131
  br label %for.cond, !dbg !123, !llvm.loop !132

for.end:                                          ; preds = %for.cond.cleanup
  call void (i8*, ...) @NSLog(i8* noundef bitcast (%struct.__NSConstantString_tag* @_unnamed_cfstring_.16 to i8*)), !dbg !135
  %31 = bitcast %2** %queue to i8**, !dbg !136
  call void @llvm.objc.storeStrong(i8** %31, i8* null) #3, !dbg !136
  %32 = bitcast %2** %queue to i8*, !dbg !136
  call void @llvm.lifetime.end.p0i8(i64 8, i8* %32) #3, !dbg !136
  %33 = bitcast %1** %customer to i8**, !dbg !136
  call void @llvm.objc.storeStrong(i8** %33, i8* null) #3, !dbg !136
  %34 = bitcast %1** %customer to i8*, !dbg !136
  call void @llvm.lifetime.end.p0i8(i64 8, i8* %34) #3, !dbg !136
  call void @llvm.objc.autoreleasePoolPop(i8* %0), !dbg !136
  ret i32 0, !dbg !137
}

; Function Attrs: nounwind
declare i8* @llvm.objc.autoreleasePoolPush() #3

; Function Attrs: argmemonly nofree nosync nounwind willreturn
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) #4

declare i8* @objc_alloc_init(i8*)

; Function Attrs: nonlazybind
declare i8* @objc_msgSend(i8*, i8*, ...) #5

; Function Attrs: nounwind
declare i8* @llvm.objc.retainAutoreleasedReturnValue(i8*) #3

; Function Attrs: nounwind
declare void @llvm.objc.release(i8*) #3

declare %2* @dispatch_get_global_queue(i64 noundef, i64 noundef) #6

declare void @dispatch_async(%2* noundef, void ()* noundef) #6

; Function Attrs: noinline optnone uwtable
define internal void @__main_block_invoke(i8* noundef %.block_descriptor) #1 !dbg !138 {
entry:
  %.block_descriptor.addr = alloca i8*, align 8
  %block.addr = alloca <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>*, align 8
  store i8* %.block_descriptor, i8** %.block_descriptor.addr, align 8
  call void @llvm.dbg.declare(metadata i8** %.block_descriptor.addr, metadata !142, metadata !DIExpression()), !dbg !164
  %block = bitcast i8* %.block_descriptor to <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>*, !dbg !165
  store <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>** %block.addr, align 8
  call void @llvm.dbg.declare(metadata <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>** %block.addr, metadata !166, metadata !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 32)), !dbg !167
  call void @llvm.dbg.declare(metadata <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>** %block.addr, metadata !168, metadata !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 40)), !dbg !169
  %0 = load %struct._class_t*, %struct._class_t** @"OBJC_CLASSLIST_REFERENCES_$_.9", align 8, !dbg !170
  %block.capture.addr = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 6, !dbg !172
  %1 = load i32, i32* %block.capture.addr, align 8, !dbg !172
  %2 = bitcast %struct._class_t* %0 to i8*, !dbg !170
  %3 = load i8*, i8** @OBJC_SELECTOR_REFERENCES_, align 8, !dbg !170, !invariant.load !74
  %call = call i8* (i8*, i8*, %0*, ...) bitcast (i8* (i8*, i8*, ...)* @objc_msgSend to i8* (i8*, i8*, %0*, ...)*)(i8* noundef %2, i8* noundef %3, %0* noundef bitcast (%struct.__NSConstantString_tag* @_unnamed_cfstring_.13 to %0*), i32 noundef %1), !dbg !170
  call void asm sideeffect "mov\09fp, fp\09\09// marker for objc_retainAutoreleaseReturnValue", ""(), !dbg !170
  %4 = call i8* @llvm.objc.retainAutoreleasedReturnValue(i8* %call) #3, !dbg !170
  %5 = bitcast i8* %4 to %0*, !dbg !170
  %block.capture.addr1 = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 5, !dbg !173
  %6 = load %1*, %1** %block.capture.addr1, align 8, !dbg !173
  %7 = bitcast %1* %6 to i8*, !dbg !174
  %8 = load i8*, i8** @OBJC_SELECTOR_REFERENCES_.11, align 8, !dbg !174, !invariant.load !74
  call void bitcast (i8* (i8*, i8*, ...)* @objc_msgSend to void (i8*, i8*, %0*)*)(i8* noundef %7, i8* noundef %8, %0* noundef %5), !dbg !174
  %9 = bitcast %0* %5 to i8*, !dbg !173
  call void @llvm.objc.release(i8* %9) #3, !dbg !173, !clang.imprecise_release !74
  ret void, !dbg !175
}

; Function Attrs: noinline uwtable
define linkonce_odr hidden void @__copy_helper_block_e8_32s(i8* noundef %0, i8* noundef %1) unnamed_addr #7 !dbg !176 {
entry:
  %.addr = alloca i8*, align 8
  %.addr1 = alloca i8*, align 8
  store i8* %0, i8** %.addr, align 8
  call void @llvm.dbg.declare(metadata i8** %.addr, metadata !178, metadata !DIExpression()), !dbg !179
  store i8* %1, i8** %.addr1, align 8
  call void @llvm.dbg.declare(metadata i8** %.addr1, metadata !180, metadata !DIExpression()), !dbg !179
  %2 = load i8*, i8** %.addr1, align 8, !dbg !179
  %block.source = bitcast i8* %2 to <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>*, !dbg !179
  %3 = load i8*, i8** %.addr, align 8, !dbg !179
  %block.dest = bitcast i8* %3 to <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>*, !dbg !179
  %4 = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block.source, i32 0, i32 5, !dbg !179
  %5 = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block.dest, i32 0, i32 5, !dbg !179
  %blockcopy.src = load %1*, %1** %4, align 8, !dbg !179
  store %1* null, %1** %5, align 8, !dbg !179
  %6 = bitcast %1** %5 to i8**, !dbg !179
  %7 = bitcast %1* %blockcopy.src to i8*, !dbg !179
  call void @llvm.objc.storeStrong(i8** %6, i8* %7) #3, !dbg !179
  ret void, !dbg !179
}

; Function Attrs: noinline uwtable
define linkonce_odr hidden void @__destroy_helper_block_e8_32s(i8* noundef %0) unnamed_addr #7 !dbg !181 {
entry:
  %.addr = alloca i8*, align 8
  store i8* %0, i8** %.addr, align 8
  call void @llvm.dbg.declare(metadata i8** %.addr, metadata !182, metadata !DIExpression()), !dbg !183
  %1 = load i8*, i8** %.addr, align 8, !dbg !183
  %block = bitcast i8* %1 to <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>*, !dbg !183
  %2 = getelementptr inbounds <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>, <{ i8*, i32, i32, i8*, %struct.__block_descriptor*, %1*, i32 }>* %block, i32 0, i32 5, !dbg !183
  %3 = bitcast %1** %2 to i8**, !dbg !183
  call void @llvm.objc.storeStrong(i8** %3, i8* null) #3, !dbg !183
  ret void, !dbg !183
}

; Function Attrs: nounwind
declare i8* @llvm.objc.retain(i8*) #3

; Function Attrs: argmemonly nofree nosync nounwind willreturn
declare void @llvm.lifetime.end.p0i8(i64 immarg, i8* nocapture) #4

declare void @NSLog(i8* noundef, ...) #6

; Function Attrs: nounwind
declare void @llvm.objc.autoreleasePoolPop(i8*) #3

attributes #0 = { "objc_arc_inert" }
attributes #1 = { noinline optnone uwtable "frame-pointer"="non-leaf" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="apple-a7" "target-features"="+aes,+crypto,+fp-armv8,+neon,+sha2,+v8a,+zcm,+zcz" }
attributes #2 = { nofree nosync nounwind readnone speculatable willreturn }
attributes #3 = { nounwind }
attributes #4 = { argmemonly nofree nosync nounwind willreturn }
attributes #5 = { nonlazybind }
attributes #6 = { "frame-pointer"="non-leaf" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="apple-a7" "target-features"="+aes,+crypto,+fp-armv8,+neon,+sha2,+v8a,+zcm,+zcz" }
attributes #7 = { noinline uwtable "frame-pointer"="non-leaf" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="apple-a7" "target-features"="+aes,+crypto,+fp-armv8,+neon,+sha2,+v8a,+zcm,+zcz" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!50, !51, !52, !53, !54, !55, !56, !57, !58, !59, !60, !61, !62, !63, !64}
!llvm.ident = !{!65}

!0 = distinct !DICompileUnit(language: DW_LANG_ObjC, file: !1, producer: "Debian clang version 14.0.6", isOptimized: false, runtimeVersion: 2, emissionKind: FullDebug, retainedTypes: !2, splitDebugInlining: false, nameTableKind: None, sysroot: "/")
!1 = !DIFile(filename: "setter-race-heap.m", directory: ".")
!2 = !{!3}
!3 = !DICompositeType(tag: DW_TAG_structure_type, name: "Customer", scope: !1, file: !1, line: 5, size: 128, flags: DIFlagObjcClassComplete, elements: !4, runtimeLang: DW_LANG_ObjC)
!4 = !{!5, !13, !49}
!5 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !3, baseType: !6, extraData: i32 0)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "NSObject", scope: !1, file: !7, line: 34, size: 64, elements: !8, runtimeLang: DW_LANG_ObjC)
!7 = !DIFile(filename: "<archeck>/objc/NSObject.h", directory: ".")
!8 = !{!9}
!9 = !DIDerivedType(tag: DW_TAG_member, name: "isa", scope: !7, file: !7, line: 34, baseType: !10, size: 64, flags: DIFlagProtected)
!10 = !DIDerivedType(tag: DW_TAG_typedef, name: "Class", file: !1, baseType: !11)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64)
!12 = !DICompositeType(tag: DW_TAG_structure_type, name: "objc_class", file: !1, flags: DIFlagFwdDecl)
!13 = !DIObjCProperty(name: "name", file: !1, line: 6, attributes: 1096, type: !14)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!15 = !DICompositeType(tag: DW_TAG_structure_type, name: "NSString", scope: !1, file: !16, line: 50, size: 64, elements: !17, runtimeLang: DW_LANG_ObjC)
!16 = !DIFile(filename: "<archeck>/Foundation/Strings.h", directory: ".")
!17 = !{!18, !19, !23, !25, !27, !29, !32, !34, !38, !39, !40, !41, !42, !43, !47}
!18 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !15, baseType: !6, extraData: i32 0)
!19 = !DIObjCProperty(name: "length", file: !16, line: 75, attributes: 257, type: !20)
!20 = !DIDerivedType(tag: DW_TAG_typedef, name: "NSUInteger", file: !21, line: 7, baseType: !22)
!21 = !DIFile(filename: "<archeck>/objc/NSObjCRuntime.h", directory: ".")
!22 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!23 = !DIObjCProperty(name: "doubleValue", file: !16, line: 114, attributes: 257, type: !24)
!24 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!25 = !DIObjCProperty(name: "floatValue", file: !16, line: 115, attributes: 257, type: !26)
!26 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!27 = !DIObjCProperty(name: "intValue", file: !16, line: 116, attributes: 257, type: !28)
!28 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!29 = !DIObjCProperty(name: "integerValue", file: !16, line: 117, attributes: 257, type: !30)
!30 = !DIDerivedType(tag: DW_TAG_typedef, name: "NSInteger", file: !21, line: 6, baseType: !31)
!31 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!32 = !DIObjCProperty(name: "longLongValue", file: !16, line: 118, attributes: 257, type: !33)
!33 = !DIBasicType(name: "long long", size: 64, encoding: DW_ATE_signed)
!34 = !DIObjCProperty(name: "boolValue", file: !16, line: 119, attributes: 257, type: !35)
!35 = !DIDerivedType(tag: DW_TAG_typedef, name: "BOOL", file: !36, line: 35, baseType: !37)
!36 = !DIFile(filename: "<archeck>/objc/objc.h", directory: ".")
!37 = !DIBasicType(name: "_Bool", size: 8, encoding: DW_ATE_boolean)
!38 = !DIObjCProperty(name: "uppercaseString", file: !16, line: 120, attributes: 289, type: !14)
!39 = !DIObjCProperty(name: "lowercaseString", file: !16, line: 121, attributes: 289, type: !14)
!40 = !DIObjCProperty(name: "capitalizedString", file: !16, line: 122, attributes: 289, type: !14)
!41 = !DIObjCProperty(name: "precomposedStringWithCanonicalMapping", file: !16, line: 123, attributes: 289, type: !14)
!42 = !DIObjCProperty(name: "decomposedStringWithCanonicalMapping", file: !16, line: 124, attributes: 289, type: !14)
!43 = !DIObjCProperty(name: "UTF8String", file: !16, line: 125, attributes: 257, type: !44)
!44 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !45, size: 64)
!45 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !46)
!46 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!47 = !DIObjCProperty(name: "defaultCStringEncoding", file: !16, line: 126, attributes: 16641, type: !48)
!48 = !DIDerivedType(tag: DW_TAG_typedef, name: "NSStringEncoding", file: !16, line: 6, baseType: !20)
!49 = !DIDerivedType(tag: DW_TAG_member, name: "_name", scope: !1, file: !1, line: 6, baseType: !14, size: 64, flags: DIFlagPrivate, extraData: !13)
!50 = !{i32 1, !"Objective-C Version", i32 2}
!51 = !{i32 1, !"Objective-C Image Info Version", i32 0}
!52 = !{i32 1, !"Objective-C Image Info Section", !"__DATA,__objc_imageinfo,regular,no_dead_strip"}
!53 = !{i32 1, !"Objective-C Garbage Collection", i8 0}
!54 = !{i32 1, !"Objective-C Class Properties", i32 64}
!55 = !{i32 7, !"Dwarf Version", i32 4}
!56 = !{i32 2, !"Debug Info Version", i32 3}
!57 = !{i32 1, !"wchar_size", i32 4}
!58 = !{i32 1, !"branch-target-enforcement", i32 0}
!59 = !{i32 1, !"sign-return-address", i32 0}
!60 = !{i32 1, !"sign-return-address-all", i32 0}
!61 = !{i32 1, !"sign-return-address-with-bkey", i32 0}
!62 = !{i32 7, !"PIC Level", i32 2}
!63 = !{i32 7, !"uwtable", i32 1}
!64 = !{i32 7, !"frame-pointer", i32 1}
!65 = !{!"Debian clang version 14.0.6"}
!66 = distinct !DISubprogram(name: "-[Customer name]", scope: !1, file: !1, line: 6, type: !67, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !74)
!67 = !DISubroutineType(types: !68)
!68 = !{!14, !69, !71}
!69 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !70, flags: DIFlagArtificial | DIFlagObjectPointer)
!70 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !3, size: 64)
!71 = !DIDerivedType(tag: DW_TAG_typedef, name: "SEL", file: !1, baseType: !72, flags: DIFlagArtificial)
!72 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !73, size: 64)
!73 = !DICompositeType(tag: DW_TAG_structure_type, name: "objc_selector", file: !1, flags: DIFlagFwdDecl)
!74 = !{}
!75 = !DILocalVariable(name: "self", arg: 1, scope: !66, type: !76, flags: DIFlagArtificial | DIFlagObjectPointer)
!76 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !70)
!77 = !DILocation(line: 0, scope: !66)
!78 = !DILocalVariable(name: "_cmd", arg: 2, scope: !66, type: !79, flags: DIFlagArtificial)
!79 = !DIDerivedType(tag: DW_TAG_typedef, name: "SEL", file: !1, baseType: !72)
!80 = !DILocation(line: 6, column: 41, scope: !66)
!81 = distinct !DISubprogram(name: "-[Customer setName:]", scope: !1, file: !1, line: 6, type: !82, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !74)
!82 = !DISubroutineType(types: !83)
!83 = !{null, !69, !71, !14}
!84 = !DILocalVariable(name: "self", arg: 1, scope: !81, type: !76, flags: DIFlagArtificial | DIFlagObjectPointer)
!85 = !DILocation(line: 0, scope: !81)
!86 = !DILocalVariable(name: "_cmd", arg: 2, scope: !81, type: !79, flags: DIFlagArtificial)
!87 = !DILocalVariable(name: "name", arg: 3, scope: !81, type: !14)
!88 = !DILocation(line: 6, column: 41, scope: !81)
!89 = distinct !DISubprogram(name: "-[Customer .cxx_destruct]", scope: !1, file: !1, line: 9, type: !90, scopeLine: 9, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !74)
!90 = !DISubroutineType(types: !91)
!91 = !{null, !69, !71}
!92 = !DILocalVariable(name: "self", arg: 1, scope: !89, type: !76, flags: DIFlagArtificial | DIFlagObjectPointer)
!93 = !DILocation(line: 0, scope: !89)
!94 = !DILocalVariable(name: "_cmd", arg: 2, scope: !89, type: !79, flags: DIFlagArtificial)
!95 = !DILocation(line: 9, column: 17, scope: !89)
!96 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 12, type: !97, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !74)
!97 = !DISubroutineType(types: !98)
!98 = !{!28}
!99 = !DILocation(line: 13, column: 22, scope: !96)
!100 = !DILocation(line: 14, column: 9, scope: !101)
!101 = distinct !DILexicalBlock(scope: !96, file: !1, line: 13, column: 22)
!102 = !DILocalVariable(name: "customer", scope: !101, file: !1, line: 14, type: !70)
!103 = !DILocation(line: 14, column: 19, scope: !101)
!104 = !DILocation(line: 14, column: 30, scope: !101)
!105 = !DILocation(line: 15, column: 25, scope: !101)
!106 = !DILocation(line: 15, column: 9, scope: !101)
!107 = !DILocation(line: 15, column: 18, scope: !101)
!108 = !DILocation(line: 16, column: 9, scope: !101)
!109 = !DILocalVariable(name: "queue", scope: !101, file: !1, line: 16, type: !110)
!110 = !DIDerivedType(tag: DW_TAG_typedef, name: "dispatch_queue_t", file: !111, line: 24, baseType: !112)
!111 = !DIFile(filename: "<archeck>/dispatch/dispatch.h", directory: ".")
!112 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!113 = !DILocation(line: 16, column: 26, scope: !101)
!114 = !DILocation(line: 16, column: 34, scope: !101)
!115 = !DILocation(line: 17, column: 14, scope: !116)
!116 = distinct !DILexicalBlock(scope: !101, file: !1, line: 17, column: 9)
!117 = !DILocalVariable(name: "index", scope: !116, file: !1, line: 17, type: !28)
!118 = !DILocation(line: 17, column: 18, scope: !116)
!119 = !DILocation(line: 17, column: 29, scope: !120)
!120 = distinct !DILexicalBlock(scope: !116, file: !1, line: 17, column: 9)
!121 = !DILocation(line: 17, column: 35, scope: !120)
!122 = !DILocation(line: 17, column: 9, scope: !116)
!123 = !DILocation(line: 17, column: 9, scope: !120)
!124 = !DILocation(line: 18, column: 28, scope: !125)
!125 = distinct !DILexicalBlock(scope: !120, file: !1, line: 17, column: 52)
!126 = !DILocation(line: 18, column: 35, scope: !125)
!127 = !DILocation(line: 0, scope: !125)
!128 = !DILocation(line: 18, column: 13, scope: !125)
!129 = !DILocation(line: 21, column: 9, scope: !120)
!130 = !DILocation(line: 21, column: 9, scope: !125)
!131 = !DILocation(line: 17, column: 48, scope: !120)
!132 = distinct !{!132, !122, !133, !134}
!133 = !DILocation(line: 21, column: 9, scope: !116)
!134 = !{!"llvm.loop.mustprogress"}
!135 = !DILocation(line: 22, column: 9, scope: !101)
!136 = !DILocation(line: 23, column: 5, scope: !101)
!137 = !DILocation(line: 24, column: 5, scope: !96)
!138 = distinct !DISubprogram(name: "__main_block_invoke", linkageName: "__main_block_invoke", scope: !1, file: !1, line: 18, type: !139, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !74)
!139 = !DISubroutineType(types: !140)
!140 = !{null, !141}
!141 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!142 = !DILocalVariable(name: ".block_descriptor", arg: 1, scope: !138, file: !1, line: 18, type: !143, flags: DIFlagArtificial)
!143 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !144, size: 64)
!144 = !DICompositeType(tag: DW_TAG_structure_type, name: "__block_literal_1", scope: !1, file: !1, line: 18, size: 352, elements: !145)
!145 = !{!146, !147, !148, !149, !153, !162, !163}
!146 = !DIDerivedType(tag: DW_TAG_member, name: "__isa", scope: !1, file: !1, line: 18, baseType: !141, size: 64, flags: DIFlagPublic)
!147 = !DIDerivedType(tag: DW_TAG_member, name: "__flags", scope: !1, file: !1, line: 18, baseType: !28, size: 32, offset: 64, flags: DIFlagPublic)
!148 = !DIDerivedType(tag: DW_TAG_member, name: "__reserved", scope: !1, file: !1, line: 18, baseType: !28, size: 32, offset: 96, flags: DIFlagPublic)
!149 = !DIDerivedType(tag: DW_TAG_member, name: "__FuncPtr", scope: !1, file: !1, line: 18, baseType: !150, size: 64, offset: 128, flags: DIFlagPublic)
!150 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !151, size: 64)
!151 = !DISubroutineType(types: !152)
!152 = !{null}
!153 = !DIDerivedType(tag: DW_TAG_member, name: "__descriptor", scope: !1, file: !1, line: 18, baseType: !154, size: 64, offset: 192, flags: DIFlagPublic)
!154 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !155, size: 64)
!155 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "__block_descriptor_withcopydispose", size: 256, elements: !156)
!156 = !{!157, !158, !159, !161}
!157 = !DIDerivedType(tag: DW_TAG_member, name: "reserved", scope: !155, file: !1, line: 18, baseType: !22, size: 64)
!158 = !DIDerivedType(tag: DW_TAG_member, name: "Size", scope: !155, file: !1, line: 18, baseType: !22, size: 64, offset: 64)
!159 = !DIDerivedType(tag: DW_TAG_member, name: "CopyFuncPtr", scope: !155, file: !1, line: 18, baseType: !160, size: 64, offset: 128)
!160 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !141, size: 64)
!161 = !DIDerivedType(tag: DW_TAG_member, name: "DestroyFuncPtr", scope: !155, file: !1, line: 18, baseType: !160, size: 64, offset: 192)
!162 = !DIDerivedType(tag: DW_TAG_member, name: "customer", scope: !1, file: !1, line: 18, baseType: !70, size: 64, offset: 256, flags: DIFlagPublic)
!163 = !DIDerivedType(tag: DW_TAG_member, name: "index", scope: !1, file: !1, line: 18, baseType: !28, size: 32, offset: 320, flags: DIFlagPublic)
!164 = !DILocation(line: 18, column: 35, scope: !138)
!165 = !DILocation(line: 18, column: 36, scope: !138)
!166 = !DILocalVariable(name: "customer", scope: !138, file: !1, line: 14, type: !70)
!167 = !DILocation(line: 14, column: 19, scope: !138)
!168 = !DILocalVariable(name: "index", scope: !138, file: !1, line: 17, type: !28)
!169 = !DILocation(line: 17, column: 18, scope: !138)
!170 = !DILocation(line: 19, column: 33, scope: !171)
!171 = distinct !DILexicalBlock(scope: !138, file: !1, line: 18, column: 36)
!172 = !DILocation(line: 19, column: 83, scope: !171)
!173 = !DILocation(line: 19, column: 17, scope: !171)
!174 = !DILocation(line: 19, column: 26, scope: !171)
!175 = !DILocation(line: 20, column: 13, scope: !138)
!176 = distinct !DISubprogram(linkageName: "__copy_helper_block_e8_32s", scope: !1, file: !1, type: !177, flags: DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !74)
!177 = !DISubroutineType(types: !74)
!178 = !DILocalVariable(arg: 1, scope: !176, type: !141, flags: DIFlagArtificial)
!179 = !DILocation(line: 0, scope: !176)
!180 = !DILocalVariable(arg: 2, scope: !176, type: !141, flags: DIFlagArtificial)
!181 = distinct !DISubprogram(linkageName: "__destroy_helper_block_e8_32s", scope: !1, file: !1, type: !177, flags: DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !74)
!182 = !DILocalVariable(arg: 1, scope: !181, type: !141, flags: DIFlagArtificial)
!183 = !DILocation(line: 0, scope: !181)
