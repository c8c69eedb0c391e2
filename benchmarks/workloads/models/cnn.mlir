// Made by utils/export_models.py.
#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, 0, 0)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> (d0)>
#map6 = affine_map<(d0, d1) -> (d0, 0)>
module {
  func.func @main(%arg0: tensor<2x3x16x16xf32>) -> tensor<2x10xf32> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant 1.000000e+00 : f32
    %cst_2 = arith.constant dense_resource<torch_tensor_10_torch.float32> : tensor<10xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_10_48_torch.float32> : tensor<10x48xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_12_torch.float32> : tensor<12xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_12_8_1_1_torch.float32> : tensor<12x8x1x1xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_8_torch.float32_5> : tensor<8xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_8_1_3_3_torch.float32> : tensor<8x1x3x3xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_8_torch.float32_4> : tensor<8xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_8_torch.float32_3> : tensor<8xf32>
    %cst_10 = arith.constant 1.000000e-05 : f64
    %cst_11 = arith.constant dense_resource<torch_tensor_8_torch.float32_2> : tensor<8xf32>
    %cst_12 = arith.constant dense_resource<torch_tensor_8_torch.float32_1> : tensor<8xf32>
    %cst_13 = arith.constant dense_resource<torch_tensor_8_3_3_3_torch.float32> : tensor<8x3x3x3xf32>
    %cst_14 = arith.constant dense_resource<torch_tensor_8_torch.float32> : tensor<8xf32>
    %cst_15 = arith.constant 4.000000e+00 : f32
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<2x3x16x16xf32> to tensor<2x3x18x18xf32>
    %0 = tensor.empty() : tensor<2x8x16x16xf32>
    %broadcasted = linalg.broadcast ins(%cst_14 : tensor<8xf32>) outs(%0 : tensor<2x8x16x16xf32>) dimensions = [0, 2, 3] 
    %1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %cst_13 : tensor<2x3x18x18xf32>, tensor<8x3x3x3xf32>) outs(%broadcasted : tensor<2x8x16x16xf32>) -> tensor<2x8x16x16xf32>
    %2 = tensor.empty() : tensor<8xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_11 : tensor<8xf32>) outs(%2 : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = arith.truncf %cst_10 : f64 to f32
      %42 = arith.addf %in, %41 : f32
      linalg.yield %42 : f32
    } -> tensor<8xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%3 : tensor<8xf32>) outs(%2 : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = math.rsqrt %in : f32
      linalg.yield %41 : f32
    } -> tensor<8xf32>
    %expanded = tensor.expand_shape %cst_12 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf32> into tensor<8x1x1xf32>
    %expanded_16 = tensor.expand_shape %4 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf32> into tensor<8x1x1xf32>
    %5 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1, %expanded : tensor<2x8x16x16xf32>, tensor<8x1x1xf32>) outs(%0 : tensor<2x8x16x16xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.subf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x8x16x16xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%5, %expanded_16 : tensor<2x8x16x16xf32>, tensor<8x1x1xf32>) outs(%0 : tensor<2x8x16x16xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.mulf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x8x16x16xf32>
    %expanded_17 = tensor.expand_shape %cst_9 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf32> into tensor<8x1x1xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%6, %expanded_17 : tensor<2x8x16x16xf32>, tensor<8x1x1xf32>) outs(%0 : tensor<2x8x16x16xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.mulf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x8x16x16xf32>
    %expanded_18 = tensor.expand_shape %cst_8 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf32> into tensor<8x1x1xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7, %expanded_18 : tensor<2x8x16x16xf32>, tensor<8x1x1xf32>) outs(%0 : tensor<2x8x16x16xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.addf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x8x16x16xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8 : tensor<2x8x16x16xf32>) outs(%0 : tensor<2x8x16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = arith.cmpf ugt, %in, %cst : f32
      %42 = arith.select %41, %in, %cst : f32
      linalg.yield %42 : f32
    } -> tensor<2x8x16x16xf32>
    %10 = tensor.empty() : tensor<2x8x8x8xf32>
    %11 = linalg.fill ins(%cst_0 : f32) outs(%10 : tensor<2x8x8x8xf32>) -> tensor<2x8x8x8xf32>
    %12 = tensor.empty() : tensor<2x2xf32>
    %13 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%9, %12 : tensor<2x8x16x16xf32>, tensor<2x2xf32>) outs(%11 : tensor<2x8x8x8xf32>) -> tensor<2x8x8x8xf32>
    %padded_19 = tensor.pad %13 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<2x8x8x8xf32> to tensor<2x8x10x10xf32>
    %14 = tensor.empty() : tensor<2x8x4x4xf32>
    %broadcasted_20 = linalg.broadcast ins(%cst_6 : tensor<8xf32>) outs(%14 : tensor<2x8x4x4xf32>) dimensions = [0, 2, 3] 
    %collapsed = tensor.collapse_shape %cst_7 [[0, 1], [2], [3]] : tensor<8x1x3x3xf32> into tensor<8x3x3xf32>
    %15 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded_19, %collapsed : tensor<2x8x10x10xf32>, tensor<8x3x3xf32>) outs(%broadcasted_20 : tensor<2x8x4x4xf32>) -> tensor<2x8x4x4xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x8x4x4xf32>) outs(%14 : tensor<2x8x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = arith.negf %in : f32
      %42 = math.exp %41 : f32
      %43 = arith.addf %42, %cst_1 : f32
      %44 = arith.divf %cst_1, %43 : f32
      linalg.yield %44 : f32
    } -> tensor<2x8x4x4xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15, %16 : tensor<2x8x4x4xf32>, tensor<2x8x4x4xf32>) outs(%14 : tensor<2x8x4x4xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.mulf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x8x4x4xf32>
    %18 = tensor.empty() : tensor<2x12x4x4xf32>
    %broadcasted_21 = linalg.broadcast ins(%cst_4 : tensor<12xf32>) outs(%18 : tensor<2x12x4x4xf32>) dimensions = [0, 2, 3] 
    %19 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%17, %cst_5 : tensor<2x8x4x4xf32>, tensor<12x8x1x1xf32>) outs(%broadcasted_21 : tensor<2x12x4x4xf32>) -> tensor<2x12x4x4xf32>
    %20 = tensor.empty() : tensor<2x12x2x2xf32>
    %21 = linalg.fill ins(%cst : f32) outs(%20 : tensor<2x12x2x2xf32>) -> tensor<2x12x2x2xf32>
    %22 = linalg.pooling_nchw_sum {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%19, %12 : tensor<2x12x4x4xf32>, tensor<2x2xf32>) outs(%21 : tensor<2x12x2x2xf32>) -> tensor<2x12x2x2xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<2x12x2x2xf32>) outs(%20 : tensor<2x12x2x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = arith.divf %in, %cst_15 : f32
      linalg.yield %41 : f32
    } -> tensor<2x12x2x2xf32>
    %collapsed_22 = tensor.collapse_shape %23 [[0], [1, 2, 3]] : tensor<2x12x2x2xf32> into tensor<2x48xf32>
    %24 = tensor.empty() : tensor<48x10xf32>
    %transposed = linalg.transpose ins(%cst_3 : tensor<10x48xf32>) outs(%24 : tensor<48x10xf32>) permutation = [1, 0] 
    %25 = tensor.empty() : tensor<2x10xf32>
    %26 = linalg.fill ins(%cst : f32) outs(%25 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %27 = linalg.matmul ins(%collapsed_22, %transposed : tensor<2x48xf32>, tensor<48x10xf32>) outs(%26 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %28 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_2 : tensor<10xf32>) outs(%25 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x10xf32>
    %29 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%27, %28 : tensor<2x10xf32>, tensor<2x10xf32>) outs(%25 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.addf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x10xf32>
    %30 = tensor.empty() : tensor<2xi64>
    %31 = linalg.fill ins(%c0_i64 : i64) outs(%30 : tensor<2xi64>) -> tensor<2xi64>
    %32 = tensor.empty() : tensor<2xf32>
    %33 = linalg.fill ins(%cst_0 : f32) outs(%32 : tensor<2xf32>) -> tensor<2xf32>
    %34:2 = linalg.generic {indexing_maps = [#map4, #map5, #map5], iterator_types = ["parallel", "reduction"]} ins(%29 : tensor<2x10xf32>) outs(%33, %31 : tensor<2xf32>, tensor<2xi64>) {
    ^bb0(%in: f32, %out: f32, %out_24: i64):
      %41 = linalg.index 1 : index
      %42 = arith.index_cast %41 : index to i64
      %43 = arith.maximumf %in, %out : f32
      %44 = arith.cmpf ogt, %in, %out : f32
      %45 = arith.select %44, %42, %out_24 : i64
      linalg.yield %43, %45 : f32, i64
    } -> (tensor<2xf32>, tensor<2xi64>)
    %expanded_23 = tensor.expand_shape %34#0 [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
    %35 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel"]} ins(%29, %expanded_23 : tensor<2x10xf32>, tensor<2x1xf32>) outs(%25 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.subf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x10xf32>
    %36 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%35 : tensor<2x10xf32>) outs(%25 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = math.exp %in : f32
      linalg.yield %41 : f32
    } -> tensor<2x10xf32>
    %37 = tensor.empty() : tensor<2x1xf32>
    %38 = linalg.fill ins(%cst : f32) outs(%37 : tensor<2x1xf32>) -> tensor<2x1xf32>
    %39 = linalg.generic {indexing_maps = [#map4, #map6], iterator_types = ["parallel", "reduction"]} ins(%36 : tensor<2x10xf32>) outs(%38 : tensor<2x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %41 = arith.addf %in, %out : f32
      linalg.yield %41 : f32
    } -> tensor<2x1xf32>
    %40 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel"]} ins(%36, %39 : tensor<2x10xf32>, tensor<2x1xf32>) outs(%25 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %41 = arith.divf %in, %in_24 : f32
      linalg.yield %41 : f32
    } -> tensor<2x10xf32>
    return %40 : tensor<2x10xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_10_torch.float32: "0x0400000051641B3D46F8CF3D00447DBD4447883D3D0603BEE82716BC9B32453DB34C313DFF5CF73D053D113E",
      torch_tensor_10_48_torch.float32: "0x0400000045FFFA3DD86CC33B590ED1BDCA9945BDED7A20BD1F1FE4BCBD50623CFDB0083E303AFD3B6F84B6BD3A6AF23BEEBC8D3D93A1923DE61407BE7C95D3BC0EADDBBD65427CBD0302553DB7EAD1BD75C45B3DD2E6FA3DE71A1B3C1704C5BD09D253BD2C19013D0058E1BDD9DB923D442F06BEAD140EBEF19C0FBE4ADEEFBCFEC5C63D24E40BBEA2B3F53D067F6CBDB1272D3D9DAFD73B8D4605BE0527F53D6A2A9F3D0AEA123EA857953D5C1EC3BDABB4F63D4B31FE3B122E8C3DFB05EDBDF50B2ABD861F11BE444566BD5815FF3CAF18E8BD9D743C3D90AE9E3D9EB8A43C84C8C5BDE52FE5BDA76536BDEBC1813D81CA113E02FBA93D942685BC6B494F3DB30011BEA679FCBD4DEE893D296FA7BDA7368E3D07ADD0BD626A92BD377CF3BD02429A3DD8F670BC257FE33DD0F0B63DE691A33D5616983BC0C936BD0B8C00BDB8249D3C8C88923DC218CFBDE517F83D5B9080BC13B3F7BD41F09FBD0CC7023E2C2B073EDAE708BE107DD03DF324943D1BF9AE3DA33CFA3DC5509FBD51B03A3D00F1713D99B22EBD63D9453D1C192ABD97C2B63D740824BD39665CBDF1D5143D7FB2513D646C90BDF70B513C0D50AB3DE14A6BBC9BEC333D63970EBDBC374F3D2322D6BDC2D2ADBDA30B96BDD3D4073E95151FBD859ECEB9EF378FBD878C133E7D5A103EA9F0DEBD00A3EFBDB410E0BD907A36BA6EB316BD637CC1BDA30C54BDF664DF3C33739ABD4600033DB59207BD113D8FBD4972A23CF10FF33DEED9C7BD5E9EDB3B98045ABDE909113E923A0CBE15B10DBE3CA4113E7706BBBD3DB2E23C55194CBC6A15F9BC710B04BD9ED6BB3D2610E23BE0E60FBE2F83AEBDE38A49BDA0C0943D7D4BBFBD775D0B3ED7AD03BD0451D4BC539FE73D9092943D0BB5FA3D76FDAA3D485833BDE91FC4BD48F32FBC05A7F43DB16B46BD1B1109BE395A723D75E10F3E7F4E28BD3BC4F4BD9F1006BEF127143D621033BCA24695BDE000EF3C1684603D5419EB3D4D80E53DEFFCB0BCA05302BE988E05BE3A000A3E4AAC823D0DDB803D21C3FFBDDEDD083ED6040C3EBB71053ED65DF9BD7B135FBD264ECBBD8DF60B3E99077EBD84F586BDD3DE9A3D6DBE88BD589791BDDBDA4EBC574E63BCC544E6BD616FF63DA56582BDB5B5513D338E003EDF13953DEA67A73C2484FB3D87F29E3C49C388BDFFD10B3E56ED0B3D0E3510BEC24F28BDFA5AC9BDE795013E4B45C3BC93B906BE32A914BC88A4B93D8398193D32F13A3D0AA15B3CB4695C3D760C10BDA02E6BBDC7260ABE5CB0DEBD801D803DDB07AFBDFDA2A93C47B53C3D5C70273C83A7BFBDD0580D3EA7E4ABBD4822F33DA727EBBDC0360EBD8BCCA03D3C8E71BDCA51F83DDE6BCBBD403DF8BD0F4B85BD3A23BF3CD916083E0D1F8DBDA46E533D3C3814BDE03500BDAF5BD93DA316E5BD162D7B3C7AFE0A3E5F7AA2BC8884E53DED1036BD12F3ED3D19F90EBEEC69AABCCAAFCFBCE9993F3D54F2673D20F8E23DBB29B0BC098EBBBBB76ECA3DF3F61FBD6391013EF8D0C4BDC5E57FBCBC08FEBBB1E6833DD118CA3DBF6ABBBCD1E6F4BD1A78923D43D9303DC07C6D3D1F59B6BDBE3FBE3DB8FD0B3E02334D3CCD0D0ABEB382CF3DEB2CDBBDE4E6073D61D3AB3C695A8ABD04DB4D3DDA3204BE26A7063DE465BBBDA7B77FBCAC17983C6ED6FB3DD1098DBDC95FBD3DDD3496BCE6638CBDA5B400BE5A9C07BE3D58103E597213BD953DEC3B8E48203D5DEEC83D304AFC3D48BDEF3DED01DBBD4771BDBC6CEBAEBDBCE4A8BD073D0C3DD6BB0A3E1ACFECBD84E6B23DAF4299BDBF4DE6BC2EA4EA3DA1B605BDC154573CE8A2CEBD30A1FB3DB3D998BC9333D8BD861C2D3DDA2DD2BD3C90EABD3210103C015EEA3D524D27BD76218B3DAA04FE3DE90FC43DDF0F9BBDB19D81BC360B3ABD90B3EDBD12237A381D6CDE3DE80CF93DD6A35C3CD246063D38F27FBD4922DF3D910176BD7857CDBD7E15B63C292EB13DB94105BEA09B053EE8AC543D7D1ACFBD60B3FEBCD23A003E11CCE2BDD6CB2CBD75E7413DA17C01BE9A0CA23D28E0993DB755B73D0876BCBDEA35133EE738AFBD6F8E133E06D80DBED5AF03BEF88EB53DAC27773CDB6C083C5DB1A3BD26FF77BD87DC2CBD57FB0FBE3DCBF53BCE1ED13CBB2200B927EB3E3DE43D0C3E42311D3DA96C58BD254F73BDEF20BDBDF5EACCBD6F6DBEBCD320D1BCBA80833D19B47CBDF3A7EB3D446BCFBDBD14D739A3DC043EC6F8123E5B3BABBD3F9FD23C7BAB8B3C18988ABD45424CBD7521203D618DCDBDD417C33C6AD47F3D16FA68BD518AF53D5BA11BBC761E863D725E123E92B634BD1DA2A03D361A29BDF9B7ACBC8B62C8BC38116BBAD5565FBD34920A3D1537B23B4361BB3DA753EFBC2C256D3C54EC5BBDDA8DF7BDF23D6F3D974C973CC6C46CBDD1E347BDF89C1A3DE0CCD5BC6E2BC13D81F3053C09525F3D13CB803DED0F11BD5BCB7F3DB222DA3DA1A6D93BD063E73CD0DAAB3B87AACC3DCD9A79BD42229DBD6ACF803D46A200BEEBA7173B02F287BDAE1BC33DF09B09BEE23BB33D843A123EEA3FEF3C7E8F1DBC117D113E4EA77CBD81803DBC387281BDC938A3BC027E003DBCEC9D3C0A54DFBC32C713BE752DF23B021A8CBBE1E0B13C9281E23D24AA0F3E5360AFBD1C7513BC84E16CBD843808BE3419D7BD8CB80A3ED45AAC3D9EC89E3D9047A43DC4D9EABD2C5A783CA98F093ED9F8A4BDC87B033E",
      torch_tensor_12_torch.float32: "0x040000000C85673E594BD73C65EE2ABE8D5DA63E660D143E846B89BE2140AD3E1A76893EB5F503BE8D854B3ED6B44DBE53F262BD",
      torch_tensor_12_8_1_1_torch.float32: "0x04000000E7318E3DAB6786BE9B1D713DED331A3E5E4E0F3EB44A36BDBD6594BE2A3D5FBD457AFB3D811904BE4C6C093EAD1A713E000A3DBED280643BDFB3153EA901E33CDDEEF13C0ED3343DD54E8EBEAA9DE33C6BB37A3E771EA33EDFC9543EA00E423DC313293EDB1F30BE350296BE8FA99BBE2F96B43E7BD1653EDB407ABE1CA50D3E2FB3883E1AF3B43E4A489E3ED43E8C3E5E00A6BDE11BFEBD2FA0943E0CE14A3E05DE59BE50BDA23E0EEC2E3E315C453ED2EA62BED6BCCF3D96D5FDBDCE708D3E784A82BD39F20C3EA99C803D33091A3EB90FF6BD0A85303E9DDF7CBE5789A33DD2F374BE1695B2BE5E5E91BECBE88E3E36E0433ECFD5A93EB804913E93A8A1BE031177BE20FF69BD9E1E6BBEFC657B3E1EDA88BEA2A330BE98E1AEBEBD8B4DBE63E2943E1E36943E9994813E1CC58B3EBFF5A03ECF68B9BD3A4C1F3E9046A13ED389EF3DF3F5B43EAAC63B3E8C0F613EE06BFDBD53B72D3E0767263D16ECACBDB3154CBE59254BBE794A8BBE2B0C733E3AB1803E81D124BDB88151BE2CE98B3E",
      torch_tensor_8_torch.float32_5: "0x040000001B0C6C3EC6187EBE1ED50B3E908CE5BDB3AE24BE8046753DD84E31BE2B4A9D3D",
      torch_tensor_8_1_3_3_torch.float32: "0x04000000C4E693BEC816293E0B2073BEE0C8C1BDBB0BE5BD4B304ABD56F36E3B64C48C3E56722A3D6BDD983E40CC503EB3CB57BEE316193E864971BE68AA10BEABC9C83D4069E13DF709803EE0C2DBBDABE20B3AF8B92F3EE70CA5BE03C7763ECB208DBEAB8A963B2B2168BD63C533BE2075343DA2208D3E8B8EC7BDC8A54ABE067AFCBDEF27A9BE68131A3E16EE23BE16C963BE83A444BE6E40443EDBC2343E8BFD823E769EF73DB0FBE3BD1BC5BEBD20AEC93D3F4B8C3E9B9CB93D138021BEFE7320BE2C5CA1BE207D933DE08C3FBE8B2998BE52A7953E6BAA5DBE8B521BBD6094C33D2BFD2D3C4EAD65BE1EF489BE1009883E40545E3DDA968D3E8BDBE4BD4B15C93D101C9CBD2BDF72BC18E34FBEE6E0E63D00D6D73DAB51E1BB808899BD766852BE",
      torch_tensor_8_torch.float32_4: "0x04000000442C3B3E94655D3E3037C63DE215013E271D9C3E70E9B53E14CC1A3E04C6213E",
      torch_tensor_8_torch.float32_3: "0x04000000F313953FF4759C3F3875A93FF2F3AC3FCC259D3F92548B3F23DB873F97CEBE3F",
      torch_tensor_8_torch.float32_2: "0x0400000017FFB33FA123903F44B2B53F508FA73FD08EA33FC367A43FCA438C3F41C4B73F",
      torch_tensor_8_torch.float32_1: "0x040000007965E53EBC4FF83D2C01823D5C0F583E33CCF93EF4D99B3EA9AF913EF41F603E",
      torch_tensor_8_3_3_3_torch.float32: "0x040000008BDABCBAC56ED33D543222BEDB0711BECCCD97BDC461533D56E479BBFC401C3ED7E88BBC6E96503D293A6EBD9CF21ABDFC443CBEE48302BE0379A2BDB69AE93B09D19B3DDD7DEC3DE29905BEE2A1ABBD58288F3DC5A4233E2D3A22BD0E78133E221DFEBC43D2A63CF270323EA2D036BEEC1FF8BD619047BD88A299BD87442A3EDB78FFBD416FB5BD28AE09BE299138BEFD12E6BD6966293E1CDFAF3D1C07BF3D9AD3253C6511CABD395D053D8F0038BE34650EBE9A30CBBD2EADF83D6317E73D54CCAEBDFC8AE3BB3613FC3DA8E9433E206D9C3D15FBD43CCB21043EBA11E8BDF4E3123DE2C918BEF29508BEE89ACBBD3456B23DB1819E3DF077E9BDC6246E3DE15ED83DF6FCC6BCD7C7F03BADA5363D8C83F43D72393D3EAEDD17BE887090BD6AE69A3D0448233EA57D2B3E94E22D3ED9E01C3D215E2BBEE807913C2093F6BDC0A837BE1F182F3EE0D7153EEC9444BE0C8B133DFCCA04BD34B801BD566BB4BD7091973DFF72E9BDCD7C903D9451C73D76130D3E5D5F933DC90B43BE0CADFFBD86CCC43DB5FC243DF5BA19BEC5F3E2BD7664393EDEC9043E9FDAABBDA06546BD3ABA3BBE7BB262BB8C6714BEAA0218BE15BC2DBC1BB6EC3C4F69A1BD5EDFE93D27D9EFBD7ED0323E210D073E512F26BE7F3044BDB8460E3C4105E63C6CF53A3DBAAB9A3D11DF3C3CA84FC0BD6D80BA3DC2093DBEAC9BE9BD335445BD62FDBFBDEFE189BD9E8521BE9CAD27BDBD7F283D366200BEB1D021BC6A120D3EE211A2BC6E43AF3BE10188BC44881F3DBD9BFA3D3AAC3A3EAE4CFA3D91193B3E9E0964BCFE0731BE0CDABABD6C2F063EF984A3BA9EE7C3BD260417BE656D38BEE85326BE29E41FBDC425D83D4B16D53D3D0F3EBE28DBF53D51351ABE4AA626BDE5CF9FBD7BD517BDACC51ABDFBD630BE21282ABEAAB2F6BC201B233B020CB3BDAD78943D9E5F31BE4FCB54BC644E2D3E01C4A0BD2EF4313E0DBD8E3DD4D831BEB45EF93DE0ECB5BC20F2AFBD38961D3E1C401FBEF52BA93C4D0A25BDB9BA0C3EF60A5C3DA462BD3D7B318B3D728F3DBD56C725BD9C6622BEAE8FD53DE8771C3EE5D6063E14020BBEC6A00C3CACEB0ABE74F7D8BD90AAE5BDD3B1863D35DFEABD729589BB25A5043CFF11FE3DE4F714BE4B4A07BE54DCE4BD63EF093EC2AD8DBDB339263EF0858E3DE4A1C73C2FC6BBBAD9D31BBDDACDC53CA0FF33BD933DB1BA2E28C93C",
      torch_tensor_8_torch.float32: "0x04000000F7251ABE7B94CEBDB7211F3E3CEE1FBE8B6962BCBCF2423E8E608E3D3E8CB23B"
    }
  }
#-}
