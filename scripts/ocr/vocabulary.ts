/** What pages say. `phrases` hold a link between brackets. */
export interface Words {
  labels: string[];
  phrases: string[];
}

export type Vocabulary = Record<"en" | "zh", Words>;

const list = (text: string): string[] => text.trim().split(/\s*[|\n]\s*/);

export const TUNING_WORDS: Vocabulary = {
  en: {
    labels: list(`
      Save|Cancel|OK|Submit|Delete|Edit|Sign in|Log out|Search|Settings|Help|Home|Next|Back|Close|Apply|Reset
      Add to cart|Checkout|Download|Upload file|New project|Open folder|Copy link|Share|Print|Refresh|Filter
      Dashboard|Profile|Billing|Security|Notifications|Privacy policy|Terms of use|Contact us|About|Pricing
      Email address|Password|Remember me|First name|Phone number|Country|Zip code|Quantity|Total|Status|Actions
      Pull requests|Issues|Merge|Commit changes|View all|Learn more|Get started|Try again|Skip|Yes|No|Done
      Export CSV|API keys|Page 2 of 14|Inbox (12)|$49.99|v2.4.1|Save as...|Don't allow|Q3 report|Wi-Fi|FAQ
      CONTINUE|SIGN UP|Analytics|Keyboard shortcuts|Display|Language|Archive|Reply|Forward|Mark as read|Drafts
      Enable sync|Clear history|Zoom in|Full screen|Properties|Rename|Move to trash|Invite people|Billing cycle
      index.html|user@example.com|2024-03-18|Run|Stop|Debug|Terminal|Install|Update available|Go|more|new`),
    phrases: list(`
      By continuing you accept the [service agreement] and our rules.
      Your trial ends in 5 days. [Upgrade now] to keep your files.
      We could not reach the server, so [check the status] or wait.
      Already have an account? [Log in here] instead.
      Three builds failed since Monday; see [the full log] for details.
      Questions about shipping go to [customer support] at any hour.`),
  },
  zh: {
    labels: list(`
      保存|取消|确定|提交|删除|编辑|登录|退出登录|搜索|设置|帮助|首页|下一步|返回|关闭|应用|重置|加入购物车|结算
      下载|上传文件|新建项目|打开文件夹|复制链接|分享|打印|刷新|筛选|控制台|个人资料|账单|安全中心|消息通知|隐私政策
      使用条款|联系我们|关于|价格|电子邮箱|密码|记住我|姓名|手机号码|国家或地区|邮政编码|数量|合计|状态|操作|合并请求
      查看全部|了解更多|立即开始|重试|跳过|是|否|完成|导出 CSV|API 密钥|第 2 页|收件箱|另存为|不允许|季度报告|常见问题
      继续|注册|数据分析|快捷键|显示|语言|归档|回复|转发|标为已读|草稿箱|开启同步|清除历史记录|放大|全屏|属性|重命名
      移到回收站|邀请成员|运行|停止|调试|终端|安装|检查更新|获取验证码|忘记密码|我的订单|优惠券|客户服务|图片|一键部署
      微信支付|用户管理|权限|日志|简体中文|高级选项|网络连接|蓝牙|默认|撤销|剪切|粘贴|预览|警告|共 36 条|三级分类`),
    phrases: list(`
      继续操作即表示您同意[服务协议]和相关规则。
      试用期还剩 5 天，请[立即升级]以保留文件。
      无法连接服务器，请[查看运行状态]或稍后再试。
      已经有账号了？[点此登录]即可。
      本周有三次构建失败，详情见[完整日志]页面。
      配送方面的问题请咨询[在线客服]，全天有人值班。`),
  },
};

/** No label here is among the tuning words. */
export const HELD_OUT_WORDS: Vocabulary = {
  en: {
    labels: list(`
      Confirm|Discard|Send|Remove|Create account|Register|Find|Preferences|Support|Overview|Previous|Finish
      Dismiss|Accept all|Decline|Buy now|Place order|Import|Attach image|Add member|Browse|Duplicate|Publish
      Reload|Sort by date|Reports|My library|Payments|Permissions|Alerts|Cookie notice|Licence|Careers|Blog
      Username|Street|City|Company|Job title|Amount|Balance|Owner|Priority|Due date|Assign to me|Releases
      Approve|Reject|Show details|Read the guide|Join meeting|Retry later|Not now|Allow|Block|Undo|Redo
      Download PDF|SSH access|Step 3 of 5|Comments (8)|$120.50|Build 7.0.3|Open with...|What's new|Two-factor
      SUBSCRIBE|BOOK NOW|Calendar|Appearance|Time zone|Favorites|Mute|Follow|Add a note|Sent items|Spam
      Turn off backup|Empty cache|Fit to width|Split view|Version history|Pin to top|Restore|Manage team
      config.yaml|sales@shop.org|2025-11-07|Play|Pause|Deploy|Extensions|Uninstall|Restart required|Up|less
      Track package|Gift cards|Wish list|Compare plans|Verify identity|Change photo|Workspace|Integrations`),
    phrases: list(`
      This site stores small files, as the [cookie statement] explains.
      Your parcel left the depot today. [Follow its route] on the map.
      Nothing matches these words, so [widen the search] or start over.
      New to the team? [Take the tour] before you begin.
      Two invoices are overdue; open [the payment page] to settle them.
      Changes to this plan need [written approval] from an owner.`),
  },
  zh: {
    labels: list(`
      确认|放弃|发送|移除|创建账户|查找|偏好|技术支持|概览|上一页|结束|忽略|全部接受|拒绝|马上购买|提交订单|导入
      添加附件|新增用户|浏览|创建副本|发布|重新加载|按日期排序|报表|我的收藏|付款方式|角色|提醒|许可证|招聘信息|博客
      用户名|详细地址|城市|公司名称|职位|金额|余额|负责人|优先级|截止时间|分配给我|版本|批准|驳回|展开详情|阅读指南
      加入会议|稍后再说|暂不|允许|屏蔽|恢复|下载 PDF|SSH 访问|第 3 步|评论|打开方式|最新动态|双重验证|订阅|在线预约
      日历|外观|时区|静音|关注|添加备注|已发送|垃圾邮件|关闭备份|清空缓存|适应宽度|分屏|历史版本|置顶|还原|团队管理
      播放|暂停|扩展程序|卸载|需要重启|物流跟踪|礼品卡|心愿单|套餐对比|实名认证|更换头像|工作台|申请退款|开具发票
      扫码|会员中心|意见反馈|夜间模式|字体大小|存储空间|剩余 12 次|二维码|通讯录|视频|音乐|新闻|地图|翻译|热门推荐`),
    phrases: list(`
      本网站会保存少量数据，详见[数据说明]中的介绍。
      您的包裹今天已经发出，可在地图上[跟踪路线]。
      没有找到相关结果，请[扩大范围]或重新输入。
      第一次使用？建议先[观看教程]再开始。
      有两张发票已经逾期，请前往[缴费页面]处理。
      修改此方案需要管理员的[书面批准]才能生效。`),
  },
};
